"""Time review, check, convert and push on a large dataset. Usage: review_scale.py TEXT_FOLDER [GOLDENS] [PART...]

There are ten goldens to a Markdown document of 10 kB, made as ingest_scale.py makes them. The parts are page, check,
formats and push. The page needs Chromium.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ingest_scale import write_documents
from measure import run_synth
from playwright.sync_api import sync_playwright

from synth import ContextConstructionConfig, Golden
from synth.dataset.files import load_goldens, save_goldens
from synth.dataset.verdicts import edited, judged
from synth.generate.passage import Passage
from synth.ingest.chunking import Chunker
from synth.ingest.readers import parse

ACTIONS = 200
# From a key to the frame that shows the next golden.
TIME_AN_ACTION = """() => new Promise((done) => {
  const started = performance.now();
  const watch = new MutationObserver(() => {
    watch.disconnect();
    requestAnimationFrame(() => done(performance.now() - started));
  });
  watch.observe(document.querySelector("main"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
})"""


def make_goldens(docs: Path) -> list[Golden]:
    rng, chunker, goldens = random.Random(0), Chunker(ContextConstructionConfig()), []
    for file in sorted(docs.rglob("*.md")):
        source = file.relative_to(docs).as_posix()
        for chunk in rng.choices(chunker.chunks(parse("markdown", file.read_bytes(), source)), k=10):
            passage = Passage(chunk)
            evidence = passage.evidence(rng.randrange(len(passage.sentences)))
            goldens.append(
                Golden(
                    id=f"g_{len(goldens):010}",
                    input=f"What is said of {evidence.quote[:70]}?",
                    expected_output=evidence.quote,
                    context=[chunk.text],
                    source_file=source,
                    evidence=[evidence],
                    lineage=[f"What about {evidence.quote[:50]}?"],
                    quality={"score": rng.random(), "generator": "a", "critic": "b", "checks": {"supported": 0.9}},
                )
            )
    return goldens


def page(dataset: Path, docs: Path) -> None:
    copy = shutil.copy(dataset, dataset.with_stem("reviewed"))
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        time.sleep(2)  # the browser is still starting, and a user has theirs open
        started = time.perf_counter()
        command = [sys.executable, "-m", "synth", "review", copy, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            address, listening = server.stdout.readline(), time.perf_counter()
            tab.goto(address)
            tab.wait_for_function("() => document.querySelector('article')")
            shown = time.perf_counter()
            times = [tab.evaluate(TIME_AN_ACTION) for _ in range(ACTIONS)]
            server.terminate()
    assert sum(golden.approved for golden in load_goldens(Path(copy))) == ACTIONS
    print(f"review: {listening - started:.2f} s to start, then {shown - listening:.2f} s to the first golden")
    print(f"approve and show the next: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def check(dataset: Path, docs: Path) -> None:
    def timed(label: str, folder: Path) -> None:
        run = run_synth("check", dataset, "--docs", folder)
        counts = next(line for line in run.output.decode().splitlines() if " goldens: " in line[:20])
        print(f"check, {label}: {run.seconds:.1f} s, {run.peak_mib:.0f} MiB ({counts})")

    timed("nothing changed", docs)
    shutil.copytree(docs, moved := docs.with_name("moved") / "all")
    timed("every file renamed", moved.parent)
    for file in moved.rglob("*.md"):
        file.write_bytes(file.read_bytes().replace(b" the ", b" a "))
    timed("nearly every paragraph edited", moved)


def formats(dataset: Path, docs: Path) -> None:
    for extension in (".json", ".yaml", ".csv", ".xlsx"):
        there = run_synth("convert", dataset, other := dataset.with_suffix(extension))
        back = run_synth("convert", other, dataset.with_stem("back"))
        assert dataset.with_stem("back").read_bytes() == dataset.read_bytes()
        print(f"convert to {extension}: {there.seconds:.1f} s, and back: {back.seconds:.1f} s")


def push(dataset: Path, docs: Path) -> None:
    subprocess.run(["git", "init", "--quiet", "--bare", repo := dataset.with_name("repo.git")], check=True)
    for key, value in (("user.name", "benchmark"), ("user.email", "benchmark@example.com")):
        subprocess.run(["git", "-C", repo, "config", key, value], check=True)
    first, *rest = (judged(golden, "approved", "a") for golden in load_goldens(dataset))
    for label, answer in (("all", first.answer), ("one edit", "Another.")):
        golden = judged(edited(first, {"expected_output": answer}, "a"), "approved", "a")
        save_goldens(approved := dataset.with_stem("approved"), [golden, *rest])
        print(f"push, {label}: {run_synth('push', approved, '--repo', repo).seconds:.1f} s")


def main(source: str, count: str = "10000", *parts: str) -> None:
    texts = (file.read_text(encoding="utf-8") for file in sorted(Path(source).rglob("*.txt")))
    paragraphs = [line.split() for text in texts for line in text.splitlines() if len(line) > 200]
    with tempfile.TemporaryDirectory() as folder:
        docs, dataset = Path(folder, "docs"), Path(folder, "goldens.jsonl")
        docs.mkdir()
        write_documents(docs, paragraphs, int(count) // 10, ".md")
        save_goldens(dataset, make_goldens(docs))
        print(f"{int(count):,} goldens, {dataset.stat().st_size / 1e6:.0f} MB")
        for part in (page, check, formats, push):
            if not parts or part.__name__ in parts:
                part(dataset, docs)


if __name__ == "__main__":
    main(*sys.argv[1:])
