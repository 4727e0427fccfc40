"""Feed the parsers mangled input. Each must give a result or one of Synth's own errors. Usage: fuzz.py [ROUNDS]"""

import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel
from synth_eval.cli.specs import metric_from

from synth import Golden
from synth.dataset.content import Content
from synth.errors import SynthError
from synth.llm.call import Request, TransientError
from synth.llm.endpoints import parse_model
from synth.llm.http import HttpTransport
from synth.llm.ledger import usage_of
from synth.llm.margins import flag_margins, weighted_number, yes_margin
from synth.llm.prices import parse_prices
from synth.llm.replies import parse_reply
from synth.llm.responses import rates_in
from synth.observer import Observer

PIECES = [
    *"{}[]\",:=@|/\\'\n\r\t\0 -#&*!%?(é\u2028\udc80",
    *"null true NaN -Infinity 1e999 -1 0 {} [] \\ud83d </think> <think> ``` :// [::1 !!binary &a *a <<: ---".split(),
    "9" * 5000,
    "[" * 3000,
    '{"a":' * 3000,
]
ODD_VALUES = [None, True, -1, 1e308, float("nan"), 10**400, "", "x", "\ud83d", [], [None], {}, {"a": []}]


class Verdict(BaseModel):
    reason: str
    score: int
    supported: bool


REPLY = '{"reason": "It is so.", "score": 7, "supported": true}'
ODDS = [
    {"token": token, "top_logprobs": [{"token": token, "logprob": -0.1}, {"token": " false", "logprob": -3}]}
    for token in (REPLY[:33], "7", REPLY[34:48], " true", "}")
]
USAGE = {"prompt_tokens": 9, "completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": 2}}
RESPONSE = {"choices": [{"message": {"content": REPLY}, "logprobs": {"content": ODDS}}], "usage": USAGE}
GOLDEN = Golden(
    id="g_1",
    input="When?",
    expected_output="At 9.",
    context=["It leaves at 9."],
    evidence=[{"source": "a.md", "quote": "at 9", "start": 10, "end": 14}],
    evolutions=["reasoning"],
    additional_metadata={"team": [1, 2]},
)


def mangled(text: str, rng: random.Random) -> str:
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, 12, len(text)])
        text = text[:start] + rng.choice([*rng.choices(PIECES, k=3), "", text[start:end] * 2]) + text[end:]
    return text


def warped(value: object, rng: random.Random) -> object:
    """Still JSON, with one value somewhere of another shape."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.12:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = warped(value[key], rng)
    return copy


def model_string(rng: random.Random) -> None:
    text = mangled(
        rng.choice(["ollama:llama3.2:3b", "m@http://127.0.0.1:8000/v1", "azure:m@https://h", "local:a/b"]), rng
    )
    endpoint = parse_model(text)
    assert endpoint.provider
    assert endpoint.label


def metric_options(rng: random.Random) -> None:
    specs = [
        "faithfulness:threshold=0.5,strict_mode=true",
        "g_eval:criteria=Be brief, and kind,name=tone",
        "contains:keywords=a|b",
        "regex_match:pattern=^a(b|c)+$",
        'json_schema:schema={"type": "object", "required": ["a"]}',
        "evidence_recall:k=3",
    ]
    metric_from(mangled(rng.choice(specs), rng))


def reply(rng: random.Random) -> None:
    parse_reply(
        mangled(rng.choice([REPLY, f"<think>{REPLY}</think>```json\n{REPLY}```"]), rng), Verdict
    ).model_dump_json()


def response_reader() -> Callable[[random.Random], None]:
    transport = HttpTransport(parse_model("m@http://127.0.0.1:1/v1"), 1, Observer())
    transport.connect(transport.endpoint.base_url, "")
    request = Request([{"role": "system", "content": "Judge."}], Verdict, 9)
    headers = {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT", "x-ratelimit-reset-tokens": "6m0s"}
    headers |= {"x-ratelimit-limit-tokens": "9", "x-ratelimit-remaining-tokens": "1"}

    def read(rng: random.Random) -> None:
        name = rng.choice(list(headers))
        rates = rates_in(headers | {name: mangled(headers[name], rng)})
        with suppress(TransientError):
            completion = transport.completion(warped(RESPONSE, rng), rates, {}, request)
            usage_of(transport.endpoint, completion.tokens)
            flag_margins(completion)
            assert 0 <= weighted_number(completion, "score", 7, range(11)) <= 10
            yes_margin(completion)

    return read


def dataset_reader(suffix: str) -> Callable[[random.Random], None]:
    path = Path(f"goldens.{suffix}")
    whole = Content(path).encode([GOLDEN, GOLDEN.model_copy(update={"id": "g_2"})])

    def read(rng: random.Random) -> None:
        if suffix != "xlsx" and suffix != "csv" and rng.random() < 0.4:
            row = warped(GOLDEN.model_dump(mode="json"), rng)
            data = json.dumps(row if suffix == "jsonl" else [row]).encode()
        else:
            data = mangled(whole.decode(errors="surrogateescape"), rng).encode(errors="surrogateescape")
        Content(path, data).by_id()

    return read


def parsers() -> dict[str, Callable[[random.Random], object]]:
    return {
        "model strings": model_string,
        "prices": lambda rng: parse_prices([mangled("azure:m=0.5/2/0.05", rng)]),
        "metric options": metric_options,
        "replies": reply,
        "responses": response_reader(),
        **{f".{suffix} datasets": dataset_reader(suffix) for suffix in ("jsonl", "json", "yaml", "csv", "xlsx")},
    }


def fuzz(parser: Callable[[random.Random], object], rounds: int) -> tuple[Counter[str], dict[int, str]]:
    """How many inputs were read and refused, and by seed each failure of any other kind."""
    counts: Counter[str] = Counter()
    crashes = {}
    for seed in range(rounds):
        try:
            parser(random.Random(seed))
            counts["read"] += 1
        except SynthError:
            counts["refused"] += 1
        except Exception as error:
            crashes[seed] = f"{type(error).__name__}: {error}"[:120]
    return counts, crashes


def main(rounds: str = "5000") -> None:
    for name, parser in parsers().items():
        started = time.perf_counter()
        counts, crashes = fuzz(parser, int(rounds))
        print(f"{name}: {dict(counts)}, {len(crashes)} crashes, {time.perf_counter() - started:.1f} s")
        for crash, seed in list({crash[:50]: seed for seed, crash in crashes.items()}.items())[:8]:
            print(f"  seed {seed}: {crash!a}")


if __name__ == "__main__":
    main(*sys.argv[1:])
