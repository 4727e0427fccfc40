"""Whether work survives a failing provider, a rate limit and being killed. Usage: resilience.py DOCS [PROOF...]

The proofs are faults, rate, and kills of generate, eval and review. Each prints its figures, or fails an assertion.
"""

import json
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from http.client import HTTPException
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "tests" / "evaluator")]

from reviewing import Review, held, make  # noqa: E402
from scripted_judge import ScriptedJudge  # noqa: E402
from support import saved, start, synth, wait_until, write, write_rows  # noqa: E402

TOOLS = ROOT / "benchmarks" / "tools"
FIVE = ["answer_relevancy", "faithfulness", "contextual_precision", "contextual_recall", "contextual_relevancy"]
# A third of the calls fail, and 2% more hang.
FAULTS = "--fail-429 .07 --fail-500 .07 --drop .06 --garbage .07 --truncate .07 --hang .02".split()
IN_FLIGHT = 4
APP = """import time
def answer(question):
    with open("asked.log", "a") as log:
        log.write(question.split()[-1] + "\\n")
    time.sleep(0.05)
    return "The answer to " + question
"""


class Meter:
    def __init__(self, url: str) -> None:
        self.url, self.model = url, f"meter@{url}"

    def __getitem__(self, name: str) -> int:
        with urllib.request.urlopen(f"{self.url}/stats") as reply:
            stats = json.load(reply)
        return stats.get(name, stats["faults"].get(name, 0))


@contextmanager
def metered(*flags: object) -> Iterator[Meter]:
    command = [sys.executable, TOOLS / "meter.py", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Meter(process.stdout.readline().strip())
        finally:
            process.kill()


def rag_cases(docs: Path, count: int) -> list[dict]:
    lines = subprocess.check_output([sys.executable, TOOLS / "rag_cases.py", docs, str(count)]).splitlines()
    return list(map(json.loads, lines))


def faults_in_generate(docs: Path, count: int = 200, flags: list[str] = FAULTS) -> str:
    with metered(*flags) as meter:
        result = synth("generate", docs, "-n", count, "--model", meter.model, "--timeout", 10, "--json")
        assert (result.code, len({golden["input"] for golden in saved()})) == (0, count), result.err
        unanswered = result.json["rejected"].get("no-reply", 0)
        return (
            f"{count} goldens in {meter['chat_calls']} calls; {unanswered} candidates got no reply; {meter['faults']}"
        )


def faults_in_eval(docs: Path, count: int = 200, flags: list[str] = FAULTS) -> str:
    """The meter's own replies pass everything, so a judge that condemns every other case stands behind it."""
    judge, cases = ScriptedJudge(), rag_cases(docs, count)
    judge.answer = lambda options, prompt: options[-1 if "Xyzzy" in prompt else 0]
    for case in cases[::2]:
        case["input"], case["actual_output"] = f"Xyzzy {case['input']}", f"Xyzzy {case['actual_output']}"
    command = ("eval", write_rows("cases.jsonl", cases), *(f"--metric={name}" for name in FIVE), "--json", "--no-cache")
    truth = [row["verdict"] for row in synth(*command, "--judge", judge.model).json["rows"]]
    with metered(*flags, "--upstream", judge.url) as meter:
        found = [row["verdict"] for row in synth(*command, "--judge", meter.model, "--timeout", 10).json["rows"]]
        spent = f"{meter['chat_calls']} calls; {meter['faults']}"
    judge.close()
    wrong = sum(verdict not in (right, "errored") for verdict, right in zip(found, truth, strict=True))
    assert (wrong, truth.count("failed")) == (0, count // 2)
    assert found.count("errored") <= max(1, count / 100)
    return f"{dict(Counter(found))}, {wrong} wrong; {spent}"


def under_a_rate_limit(calls: int, command: Callable[[Meter], tuple]) -> str:
    """The first minute's quota can go at once, so the rate is taken from the first call to the last of the third's."""
    with metered("--rpm", 300, "--latency", 0.5) as meter:
        process = start(*command(meter))
        wait_until(lambda: meter["chat_calls"])
        started = time.monotonic()
        while meter["chat_billed"] <= calls:
            assert process.poll() is None, process.communicate()[1]
            time.sleep(0.25)
        rate = calls / (time.monotonic() - started) * 60
        process.communicate()
        assert process.returncode in (0, 1)
        refused = meter["rpm"] / meter["chat_calls"]
        assert rate >= 270
        assert refused < 0.05
        return f"{rate:.0f} calls a minute of the 300 allowed; {meter['rpm']} of {meter['chat_calls']} calls refused"


def rate_in_eval(docs: Path) -> str:
    file = write_rows("cases.jsonl", rag_cases(docs, 700))
    return under_a_rate_limit(600, lambda meter: ("eval", file, "--metric=faithfulness", "--judge", meter.model))


def rate_in_generate(docs: Path) -> str:
    """The writer and the critic are two models here, which draw on one quota without being told so."""
    flags = ("generate", docs, "-n", 300, "--questions-per-call", 1)
    return under_a_rate_limit(600, lambda meter: (*flags, "--model", meter.model, "--critic", f"other@{meter.url}"))


def killed(command: tuple, progress: Callable[[], int], kills: int, check: Callable[[], object]) -> int:
    """Most kills come at a random moment of the work, and some at one of the start. Every third is a Ctrl-C."""
    rng, landed = random.Random(0), 0
    for number in range(kills):
        before, process = progress(), start(*command)
        if number % 5 < 4:
            wait_until(lambda: progress() > before or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.6))
        landed += process.poll() is None
        process.send_signal(signal.SIGINT if number % 3 == 2 else signal.SIGKILL)
        process.communicate()
        check()
    return landed


def kills_of_generate(docs: Path, kills: int = 30) -> str:
    count, file, so_far = 16 * kills, Path("goldens.jsonl"), [[]]
    with metered("--latency", 0.2) as meter:
        command = ("generate", docs, "-n", count, "--model", meter.model, "--concurrency", IN_FLIGHT)

        def check() -> None:
            so_far.append(saved() if file.exists() else [])
            assert so_far[-1][: len(so_far[-2])] == so_far[-2]

        landed = killed(command, lambda: meter["chat_calls"], kills, check)
        assert synth(*command).code == 0
        check()
        calls = meter["chat_calls"]
        assert synth(*command[:-2], "-o", "unbroken.jsonl", "--no-cache").code == 0
        needed = meter["chat_calls"] - calls
    assert file.read_bytes() == Path("unbroken.jsonl").read_bytes()
    assert calls - needed <= IN_FLIGHT * landed
    assert not list(Path().glob(".*.tmp"))
    return f"{landed} kills; the {count} goldens of an unbroken run; {calls - needed} calls more than its {needed}"


def kills_of_eval(docs: Path, kills: int = 30) -> str:
    count, log = 12 * kills, write("asked.log", "")
    write("bot.py", APP)
    write_rows("goldens.jsonl", [{"input": f"Tell me of item {number}"} for number in range(count)])
    with metered("--latency", 0.2) as meter:
        command = ("eval", "goldens.jsonl", "--app", "bot:answer", "--metric=answer_relevancy", "--judge", meter.model)
        command += ("--concurrency", IN_FLIGHT, "-o", "run.json")

        def rows() -> list[dict]:
            return json.loads(Path("run.json").read_bytes())["rows"] if Path("run.json").exists() else []

        landed = killed(command, lambda: meter["chat_calls"] + log.stat().st_size, kills, rows)
        assert synth(*command).code == 0
        calls, asked = meter["chat_calls"], log.read_text().split()
    assert [(row["input"].split()[-1], row["verdict"]) for row in rows()] == [(str(n), "passed") for n in range(count)]
    assert (calls - count) + (len(asked) - count) <= IN_FLIGHT * landed
    return f"{landed} kills; {count} rows; {calls - count} judge calls and {len(asked) - count} answers made again"


def kills_of_review(docs: Path, kills: int = 30) -> str:
    rng, keys = random.Random(0), [golden.id for golden in make(count=500)]
    confirmed, actions = dict.fromkeys(keys, "pending"), 0
    for _ in range(kills):
        review = Review(process := start("review", "goldens.jsonl", "--no-browser"))
        threading.Timer(rng.uniform(0, 0.6), process.kill).start()
        with suppress(OSError, HTTPException, ValueError):
            while True:
                key, status = rng.choice(keys), rng.choice(["approved", "rejected"])
                review.judge(key, status)
                confirmed[key], actions = status, actions + 1
        process.communicate()
        found = {name: golden.standing for name, golden in held().items()}
        assert [row["id"] for row in saved()] == keys
        assert found in (confirmed, confirmed | {key: status})  # the last action was not confirmed
        confirmed = found
    assert synth("review", "goldens.jsonl", "--approve", keys[0]).code == 0
    assert [row["review"]["status"] for row in saved()[1:]] == list(confirmed.values())[1:]
    return f"{kills} kills; all {actions} confirmed actions kept"


PROOFS = [
    faults_in_generate,
    faults_in_eval,
    rate_in_generate,
    rate_in_eval,
    kills_of_generate,
    kills_of_eval,
    kills_of_review,
]


def main(docs: str, *wanted: str) -> None:
    folder = Path(docs).resolve()
    for proof in PROOFS:
        if any(word in proof.__name__ for word in wanted or [""]):
            with tempfile.TemporaryDirectory() as empty, chdir(empty):
                started = time.monotonic()
                print(f"{proof.__name__}: {proof(folder)} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
