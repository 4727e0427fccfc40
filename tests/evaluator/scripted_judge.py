"""A judge whose every label a test can set, behind the stand-in server."""

import json
import math
import re

from standin import StandIn, completion


def text_of(call):
    """All the text of a call, without its images."""
    contents = (message["content"] for message in call.body["messages"])
    return "\n".join(each if isinstance(each, str) else each[0]["text"] for each in contents)


def material(call):
    content = call.body["messages"][-1]["content"]
    return content if isinstance(content, str) else content[0]["text"]


def with_odds(content, likely):
    """A reply whose last token but one is a number, with these chances in its place."""
    opening, number = re.fullmatch(r"(.*?)(\d+)}", content).groups()
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in likely.items()]
    status, body, headers = completion(content)
    tokens = [{"token": opening}, {"token": number, "top_logprobs": top}, {"token": "}"}]
    body["choices"][0]["logprobs"] = {"content": tokens}
    return status, body, headers


class ScriptedJudge(StandIn):
    """It gives the best label and the top score, unless told otherwise."""

    def __init__(self):
        super().__init__()
        self.script = []

    def says(self, *answers):
        """Labels and scores, in the order asked. A list is the parts of one item: labels, or (text, label)."""
        self.script = list(answers)
        return self

    def answer(self, options, prompt):
        return self.script.pop(0) if self.script else options[0]

    def reason(self, prompt):
        return "So the judge says."

    def content(self, call):
        with self.lock:
            return json.dumps(self.reply(self.schema_of(call), material(call)))

    def schema_of(self, call):
        if "response_format" in call.body:
            return call.body["response_format"]["json_schema"]["schema"]
        return json.loads(call.body["messages"][0]["content"].rpartition("fits this schema: ")[2])

    def reply(self, schema, prompt):
        def defined(shape):
            return schema["$defs"][shape["$ref"].rpartition("/")[2]]

        return {
            key: {number: self._entry(defined(each), prompt) for number, each in defined(shape)["properties"].items()}
            if "$ref" in shape
            else self._field(key, shape, prompt)
            for key, shape in schema["properties"].items()
        }

    def _field(self, key, shape, prompt):
        if key == "reason":
            return self.reason(prompt)
        if key == "score":
            return self.answer([shape.get("anyOf", [shape])[0]["maximum"]], prompt)
        if key == "label":
            return self.answer(_labels(shape), prompt)
        return [f"Written {key} {number}." for number in (1, 2)][: shape["maxItems"]]

    def _entry(self, shape, prompt):
        given = self.answer(_labels(shape.get("anyOf", [shape])[0]), prompt)
        if not isinstance(given, list):
            return given
        parts = [each if isinstance(each, tuple) else ("a part", each) for each in given]
        return [{"text": text, "label": label} for text, label in parts]


def _labels(shape):
    return shape.get("enum") or [shape["const"]]
