"""A scripted model behind a real OpenAI-style server on loopback."""

import json
import math
import random
import re
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from strict import strict_faults

STAGES = {
    ("answer", "question"): "draft",
    ("twist", "question"): "rewrite",
    ("question",): "style",
    ("question", "answer"): "repair",
    ("subject", "question"): "invent",
    ("user", "scenario"): "scene",
    ("lacks", "needs_more"): "alone",
    ("distinct",): "compare",
    ("sentence",): "restate",
}


def words(text):
    return set(re.findall(r"\w+", text.lower()))


class Item:
    """One question's part of a prompt."""

    def __init__(self, text, shape):
        self.text = text
        self.shape = shape

    def all(self, label):
        return re.findall(rf"^{label}: (.*)$", self.text, re.M)

    def __getitem__(self, label):
        return self.all(label)[0]

    def sentences(self, field):
        bounds = self.shape[field]["items"]
        numbered = {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)$", self.text, re.M)}
        return {n: text for n, text in numbered.items() if bounds["minimum"] <= n <= bounds["maximum"]}


def opening(fact):
    found = re.findall(r"\w+", fact)
    return " ".join(found[:4] + [word for word in found[4:] if word.istitle()])


class Script:
    """A well-behaved model. A test replaces the stages that it cares about."""

    def draft(self, item):
        tries = "".join(
            f" {word}" for word in ["again", "also", "further"][: len(item.all("Ask something other than"))]
        )
        return {"answer": item["Fact"], "question": f"What is{tries} known about {opening(item['Fact'])}?"}

    def rewrite(self, item):
        others = "".join(f" and {opening(fact)}" for fact in item.all("Fact")[1:])
        return {"twist": "winter", "question": f"In winter, {item['Draft'][:-1]}{others}?", "answer": item["Fact"]}

    def style(self, item):
        """Also a rewrite from scratch, whose reply has the same shape."""
        return {"question": f"hey, {(item.all('Question') or item.all('Draft'))[0]}"}

    def invent(self, item):
        name = "".join(random.Random(item.text).choices("aeioulmnrst", k=8)).title()
        return {"subject": name, "question": f"What is the rule on {name} and {item['Angle']}?"}

    def scene(self, item):
        return {"user": "a calm fitter", "scenario": f"A fitter wants to know this: {item['Question'][:-1]}."}

    def alone(self, item):
        return {"lacks": "the other half", "needs_more": True}

    def compare(self, item):
        return {"distinct": True}

    def restate(self, item):
        return {"sentence": item["Sentence"]}

    def repair(self, item):
        return {"question": item["Question"], "answer": item["Fact"]}

    def answer(self, item):
        reply, quotes = {}, []
        for field in list(item.shape)[:-1]:
            sentences = item.sentences(field)
            best = max(sentences, key=lambda number: len(words(sentences[number]) & words(item["Question"])))
            reply[field] = [best]
            quotes.append(sentences[best])
        return {**reply, "answer": " ".join(quotes)}

    def critic(self, item):
        """The checks that fail."""
        return []

    def reply(self, schema, prompt):
        if "item_1" not in schema["properties"]:
            return self._one(Item(prompt, schema["properties"]))
        texts = re.split(r"^# item_\d+\n", prompt, flags=re.M)[1:]
        shapes = {key: schema["$defs"][ref["$ref"].rpartition("/")[2]] for key, ref in schema["properties"].items()}
        return {key: self._one(Item(text, shapes[key]["properties"])) for key, text in zip(shapes, texts, strict=True)}

    def _one(self, item):
        fields = tuple(item.shape)
        if fields[0] == "draft":  # two stages in one reply
            draft = self.draft(item)["question"]
            return {"draft": draft, **self.rewrite(Item(f"{item.text}\nDraft: {draft}", item.shape))}
        if fields[0] == "flaw":
            failed = self.critic(item)
            return {"flaw": " ".join(failed), **{check: check not in failed for check in fields[1:]}}
        return getattr(self, "answer" if fields[0] == "sentences" else STAGES[fields[:2]])(item)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


def completion(content, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}, {}


def failure(status, message, code=None, headers=None):
    return status, {"error": {"message": message, "code": code}}, headers or {}


class StandIn(Script):
    def __init__(self):
        self.calls = []
        self.answered = []
        self.schema_faults = set()
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self), bind_and_activate=False)
        self.server.request_queue_size = 128
        self.server.handle_error = lambda *_: None
        self.server.server_bind()
        self.server.server_activate()
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        self.url = f"{self.origin}/v1"
        self.model = f"scripted@{self.url}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
        assert not self.schema_faults, "OpenAI would refuse a schema that was sent"

    def intercept(self, call):
        """A status, a body and headers to send in place of the scripted reply, or None."""

    def content(self, call):
        if "response_format" in call.body:
            schema = call.body["response_format"]["json_schema"]["schema"]
        else:
            schema = json.loads(call.body["messages"][0]["content"].rpartition("fits this schema: ")[2])
        with self.lock:
            return json.dumps(self.reply(schema, call.body["messages"][-1]["content"]))

    def doubt(self, key, place):
        """The chance that it gives the other verdict, for this key's nth place in a reply. None gives no odds."""

    def with_odds(self, call, reply):
        choice = reply[1]["choices"][0]
        if call.body.get("logprobs") and self.doubt("", 0) is not None:
            pieces, places, tokens = re.split(r"(?<=\":)( true| false)", choice["message"]["content"]), Counter(), []
            for before, piece in zip(["", *pieces], pieces, strict=False):
                odds = {piece: 1.0}
                if other := {" true": " false", " false": " true"}.get(piece):
                    key = before.split('"')[-2]
                    doubt = self.doubt(key, places[key])
                    places[key] += 1
                    odds = {piece: 1 - doubt, other: doubt}
                top = [{"token": token, "logprob": math.log(chance)} for token, chance in odds.items()]
                tokens.append({**top[0], "top_logprobs": top})
            choice["logprobs"] = {"content": tokens}
        return reply

    def serve(self, call):
        with self.lock:
            self.calls.append(call)
            if wanted := call.body.get("response_format"):
                self.schema_faults.update(strict_faults(wanted["json_schema"]["schema"]))
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            if intercepted := self.intercept(call):
                return intercepted
            self.answered.append(call)
            return self.with_odds(call, completion(self.content(call)))
        finally:
            with self.lock:
                self.in_flight -= 1


def _handler(standin):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, reply, headers = standin.serve(
                Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
            )
            data = json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    return Handler
