"""Time and memory of large runs on the meter. Usage: scale.py TEXT_FOLDER generate|eval [SIZE...] [-- FLAG...]

Both start from SIZE / 10 documents of 10 kB. `generate` makes SIZE goldens, and then one more, which shows the cost of
resuming. `eval` scores SIZE cases with five RAG metrics. Each FLAG goes to the command, as in `-- --cluster local`.
"""

import json
import sys
import tempfile
from pathlib import Path

from ingest_scale import paragraphs_of, write_documents
from measure import Run, run_synth
from metering import FIVE, meter, write_cases

SIZES = (10_000, 100_000)
GOLDENS_A_DOCUMENT = 10


def write_inputs(source: str, size: int, folder: Path) -> tuple[Path, Path]:
    """The documents, and cases cut from them."""
    (documents := folder / "documents").mkdir()
    write_documents(documents, paragraphs_of(source), size // GOLDENS_A_DOCUMENT, ".txt")
    return documents, write_cases(documents, size, folder / "cases.jsonl")


def generate(documents: Path, size: int, model: str, flags: list[str]) -> Run:
    command = ("generate", documents, "-o", documents.parent / "goldens.jsonl", "--model", model, "--json", *flags)
    run = run_synth(*command, "-n", size)
    summary = json.loads(run.output)
    print(f"{summary['written']:,} goldens, {summary['usage']['calls']:,} calls: {figures(run, size)}", flush=True)
    again = run_synth(*command, "-n", size + 1)
    print(f"  one more: {again.seconds:.1f} s, {again.peak_mib:.0f} MiB", flush=True)
    return run


def evaluate(cases: Path, size: int, model: str, flags: list[str]) -> Run:
    run = run_synth("eval", cases, "--judge", model, "--json", *(f"--metric={name}" for name in FIVE), *flags)
    result = json.loads(run.output)
    print(f"{len(result['rows']):,} cases, {result['usage']['calls']:,} calls: {figures(run, size)}", flush=True)
    return run


def figures(run: Run, size: int) -> str:
    return f"{run.seconds:.1f} s ({1000 * run.cpu_seconds / size:.1f} ms of CPU each), {run.peak_mib:.0f} MiB"


def main(source: str, command: str, *rest: str) -> None:
    end = rest.index("--") if "--" in rest else len(rest)
    sizes, flags = [int(size) for size in rest[:end]] or SIZES, list(rest[end + 1 :])
    seconds = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, meter(["--max-seconds", "86400"]) as url:
            documents, cases = write_inputs(source, size, Path(folder))
            work, given = {"generate": (generate, documents), "eval": (evaluate, cases)}[command]
            seconds.append(work(given, size, f"meter@{url}", flags).seconds)
    if len(sizes) > 1:
        print(f"{sizes[-1] / sizes[0]:g} times the size takes {seconds[-1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main(*sys.argv[1:])
