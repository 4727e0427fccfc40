"""Synth, DeepEval and Ragas on the same work against the same stand-in: cost, waiting, CPU and memory."""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from contenders import Contender, Trial, Work
from metering import METER, PROVIDER_LATENCY, write_cases
from peer_environments import PACKAGES, python_of

HARSH_METER = Path(__file__).resolve().with_name("harsh_meter.py")
TITLES = {"generate": "goldens", "evaluate": "cases, five RAG metrics"}
HARSH_COLUMNS = {"generate": "Synth, 30% rejected", "evaluate": "Synth, every sentence split"}
NOTES = """\
The ratio is the better peer's figure over Synth's. Wall times are at 0.5 s a call plus 5 ms an output token, 32 calls
at once; the other figures are with no latency. Embedding calls are not counted. Sleeps and certificate loading are
mere overhead, which a peer could drop. Ragas's wall time to generate is lengthened by the stand-in's long themes.
The stand-in approves everything and takes each sentence as one claim. In the last column its critic rejects 30% of
candidates, and its judge writes out three long claims for every sentence."""


class Trials(NamedTuple):
    instant: Trial
    slow: Trial


class Figure(NamedTuple):
    name: str
    form: str
    of: Callable[[Trial, Trial], float]
    """From the trial with no latency, and the one with."""
    compared: bool = True


FIGURES = (
    Figure("Done", ".0f", lambda instant, _: instant.done, compared=False),
    Figure("Calls each", ".2f", lambda instant, _: instant.calls / instant.done),
    Figure("Tokens each", ",.0f", lambda instant, _: instant.tokens / instant.done),
    Figure("Wall time less sleeps, s", ".1f", lambda _, slow: slow.seconds - slow.lost.get("sleep", 0)),
    Figure("CPU, s", ".2f", lambda instant, _: instant.cpu_seconds),
    Figure("Peak memory, MiB", ".0f", lambda instant, _: instant.peak_mib),
    Figure("Overhead: sleeps, s", ".1f", lambda _, slow: slow.lost.get("sleep", 0), compared=False),
    Figure("Overhead: certificates, s", ".1f", lambda _, slow: slow.lost.get("certificates", 0), compared=False),
    Figure("Overhead: repeated calls", ".0f", lambda instant, _: instant.repeated_calls, compared=False),
    Figure("Wall time less both overheads, s", ".1f", lambda _, slow: slow.seconds - sum(slow.lost.values())),
)


def trials(contender: Contender, work: Work, runs: int, script: Path = METER) -> list[Trials]:
    print(f"{contender.name}: {work.count} {TITLES[work.job]}", file=sys.stderr)
    works = (work._replace(seed=seed) for seed in range(runs))
    return [
        Trials(contender.trial(each, (), script), contender.trial(each, PROVIDER_LATENCY, script)) for each in works
    ]


def compare(contenders: list[Contender], work: Work, runs: int) -> None:
    columns = {contender.name: trials(contender, work, runs) for contender in contenders}
    harsh = trials(contenders[0], work, runs, HARSH_METER)
    has_peers = len(contenders) > 1
    rows = [[f"{work.count} {TITLES[work.job]}", *columns, *["Ratio"] * has_peers, HARSH_COLUMNS[work.job]]]
    rows.append(["---"] * len(rows[0]))
    for figure in FIGURES if has_peers else FIGURES[:6]:
        medians = (statistics.median(figure.of(*each) for each in column) for column in (*columns.values(), harsh))
        own, *peers, harder = medians
        ratio = [f"{min(peers) / own:.1f}x" if figure.compared else ""] if peers else []
        shown = [format(value, figure.form) for value in (own, *peers)]
        rows.append([figure.name, *shown, *ratio, format(harder, figure.form)])
    print("".join(f"| {' | '.join(row)} |\n" for row in rows), flush=True)


def warm_up(contenders: list[Contender], docs: Path, folder: Path) -> None:
    """A small run of each job, so that no tool is timed while it compiles its bytecode or fetches a vocabulary."""
    texts = (path for path in docs.rglob("*") if path.suffix in (".md", ".txt"))
    (few := folder / "few").mkdir()
    for number, path in enumerate(sorted(texts, key=lambda path: path.stat().st_size)[-2:]):
        shutil.copyfile(path, few / f"{number}{path.suffix}")
    for contender in contenders:
        print(f"{contender.name}: warming up", file=sys.stderr)
        contender.trial(Work("generate", few, 4))
        contender.trial(Work("evaluate", write_cases(docs, 2, folder / "few.jsonl"), 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=lambda path: Path(path).resolve(), help="a folder of .md and .txt files")
    parser.add_argument("--peers", type=Path, metavar="FOLDER", help="for their environments; without it, Synth alone")
    parser.add_argument("--goldens", type=int, default=96, help="0 leaves generating out")
    parser.add_argument("--cases", type=int, default=100, help="0 leaves evaluating out")
    parser.add_argument("--runs", type=int, default=1, help="each figure is the median of this many, with seeds from 0")
    args = parser.parse_args()
    contenders = [Contender()]
    if args.peers:
        home = args.peers.resolve()
        # tiktoken fills this folder itself. Each driver's docstring says how to fill it offline.
        env = {"TIKTOKEN_CACHE_DIR": str(home / "tiktoken")}
        contenders += [Contender(peer, python_of(peer, home), env) for peer in PACKAGES]
    with tempfile.TemporaryDirectory() as folder:
        warm_up(contenders, args.docs, Path(folder))
        cases = write_cases(args.docs, args.cases, Path(folder) / "cases.jsonl")
        for work in (Work("generate", args.docs, args.goldens), Work("evaluate", cases, args.cases)):
            if work.count:
                compare(contenders, work, args.runs)
    print(NOTES)


if __name__ == "__main__":
    main()
