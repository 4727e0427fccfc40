"""Edit real documents at random, and count what a check makes of it. Usage: staleness.py MARKDOWN_FOLDER [EDITS] [SEED]

Every other edit is made to the same documents as wrapped plain text, where reflowing changes the text that is read.
The goldens cite sentences from real chunks, as generated ones do. All that cite the edited files are checked each time.
"""

import random
import re
import sys
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from synth import ContextConstructionConfig, Golden
from synth.dataset.staleness.checker import Checker
from synth.dataset.staleness.finding import state_of
from synth.dataset.staleness.library import Library, Source
from synth.dataset.staleness.update import updated
from synth.generate.passage import Passage
from synth.ingest.chunking import Chunker
from synth.ingest.corpus import Corpus
from synth.ingest.readers import READERS, parse

CONFIG = ContextConstructionConfig()
HARMFUL = {
    "number": (r"\b\d+\b(?![.)] )", lambda match: str(int(match[0]) + 1)),
    "negation": (
        r"\b(?:is|are|must|can|will|should|may)\b(?! not)|\bnot\s",
        lambda m: "" if "not" in m[0] else m[0] + " not",
    ),
    "words deleted": (r"(?<=\w )[a-z]{3,} [a-z]{3,} (?=\w)", lambda match: ""),
    "sentence deleted": (r"(?s)\A[A-Z].+", lambda match: ""),
    "sentence added after": (r"(?<=[a-z]\.)\Z", lambda match: " This no longer applies."),
}
HARMLESS = ["move", "move to another file", "rename", "reflow", "paragraph added above"]


def read(name, text):
    return Source(parse(READERS[Path(name).suffix], text.encode(), name))


def wrapped(text, width):
    """Prose only: a list, a table or a heading that is wrapped becomes other text."""
    blocks = text.split("\n\n")
    fill = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).fill
    return "\n\n".join(fill(" ".join(block.split())) if is_prose(block) else block for block in blocks)


def is_prose(block):
    return bool(re.match(r"[A-Z]", block)) and not re.search(r"[<{|`]|(?:^|\s)(?:[-*+>#=]+|\d+[.)])\s", block)


@dataclass
class Trial:
    files: dict[str, str]
    rng: random.Random
    sources: dict = field(init=False)
    goldens: list = field(init=False)

    def __post_init__(self):
        self.sources = {name: read(name, text) for name, text in self.files.items()}
        chunks = [chunk for source in self.sources.values() for chunk in Chunker(CONFIG).chunks(source.document)]
        self.goldens = [
            Golden(
                input="?",
                context=[each.chunk.with_table_header],
                evidence=[each.evidence(at)],
                quality={"generator": "-"},
            )
            for each in map(Passage, Corpus(chunks).usable)
            for at in self.rng.sample(range(len(each.sentences)), min(2, len(each.sentences)))
        ]

    def check(self, changes, goldens):
        """`changes` gives new texts by name, and None for a file that is gone."""
        sources = self.sources | {name: text and read(name, text) for name, text in changes.items()}
        checker = Checker(Library(filter(None, sources.values())), self.goldens, CONFIG)
        states = []
        for golden in goldens:
            states.append(state_of(findings := checker.findings(golden)))
            if states[-1] == "moved":
                assert state_of(checker.findings(updated(golden, findings, CONFIG))) == "fresh", golden
        return states

    def harm(self, kind):
        """Whether it was caught."""
        pattern, replace = HARMFUL[kind]
        while True:
            golden = self.rng.choice(self.goldens)
            (evidence,) = golden.evidence
            text = self.files[evidence.source]
            spots = list(re.finditer(r"\s+".join(map(re.escape, evidence.quote.split())), text))
            once = self.sources[evidence.source].bare.count("".join(evidence.quote.split())) == 1
            if once and len(spots) == 1 and (edits := list(re.finditer(pattern, spots[0][0]))):
                edit, at = self.rng.choice(edits), spots[0].start()
                new = text[: at + edit.start()] + replace(edit) + text[at + edit.end() :]
                return self.check({evidence.source: new}, [golden])[0] in ("changed", "missing"), golden

    def shuffle(self, kind):
        """The goldens that were wrongly flagged, and how many were checked."""
        while True:
            name, other = self.rng.sample(sorted(self.files), 2)
            blocks = self.files[name].split("\n\n")
            prose = [at for at, block in enumerate(blocks) if at and is_prose(block)]
            if len(prose) > 1:
                break
        first, second = self.rng.sample(prose, 2)
        changes = {}
        if kind == "move":
            blocks.insert(second, moved := blocks[first])
            del blocks[first + (second <= first)]
        elif kind == "move to another file":
            moved = blocks.pop(first)
            changes[other] = f"{self.files[other]}\n\n{moved}\n"
        elif kind == "paragraph added above":
            blocks.insert(prose[0], "This page was looked over in the spring.")
        changes[name] = "\n\n".join(blocks)
        if kind == "reflow":
            changes[name] = wrapped(changes[name], self.rng.randrange(40, 200))
        elif kind == "rename":
            changes = {name: None, f"archive/old-{Path(name).name}": self.files[name]}
        goldens = [golden for golden in self.goldens if golden.evidence[0].source in changes]
        states = zip(goldens, self.check(changes, goldens), strict=True)
        return [golden for golden, state in states if state in ("changed", "missing")], len(goldens)


def measure(folder, edits, seed=0):
    """Counts by kind of edit, and the goldens that were judged wrongly."""
    rng = random.Random(seed)
    markdown = {
        file.relative_to(folder).as_posix(): file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.md"))
    }
    plain = {f"{name}.txt": wrapped(read(name, text).text, 72) for name, text in markdown.items()}
    trials, kinds = [Trial(markdown, rng), Trial(plain, rng)], [*HARMFUL, *HARMLESS]
    counts, wrong = {kind: Counter() for kind in kinds}, []
    for number in range(edits):
        trial, kind = trials[number % 2], kinds[number // 2 % len(kinds)]
        if kind in HARMFUL:
            caught, golden = trial.harm(kind)
            misjudged, checked = [] if caught else [golden], 1
        else:
            misjudged, checked = trial.shuffle(kind)
        counts[kind].update(edits=1, checked=checked, wrong=len(misjudged))
        wrong += [(kind, golden) for golden in misjudged]
    return counts, wrong


def main(folder, edits="200", seed="0"):
    counts, wrong = measure(Path(folder), int(edits), int(seed))
    for kind, golden in wrong:
        print(f"{kind}: {golden.evidence[0].source}: {golden.evidence[0].quote[:80]!r}")
    for kind, count in counts.items():
        fault = "missed" if kind in HARMFUL else "flagged"
        print(f"{kind}: {count['edits']} edits, {count['checked']} goldens checked, {count['wrong']} {fault}")


if __name__ == "__main__":
    main(*sys.argv[1:])
