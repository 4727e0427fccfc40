"""Which documents, sections and sentences have been asked about, and with what luck."""

from collections import Counter, defaultdict

from synth.ingest.corpus import Corpus
from synth.model.golden import AnyGolden
from synth.model.run import Outcome

Sentence = tuple[str, int]
Section = tuple[str, str | None]


class Coverage:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.asked: defaultdict[Sentence, list[str]] = defaultdict(list)
        self.failures: Counter[Sentence] = Counter()
        self.failed_as: set[tuple[str, Sentence]] = set()
        """Each sentence that failed, with the kind of question that it failed as."""
        self.chunk_uses: Counter[int] = Counter()
        self.group_goldens: Counter[str] = Counter()
        self.group_misses: Counter[str] = Counter()
        self.section_goldens: Counter[Section] = Counter()
        self.section_misses: Counter[Section] = Counter()

    def section_of(self, index: int) -> Section:
        """In a document with no headings, each chunk stands for a section."""
        chunk = self.corpus.usable[index]
        return self.corpus.group_of(index), chunk.heading or str(chunk.start)

    def note_asked(self, golden: AnyGolden) -> set[int]:
        """Gives the chunks that it draws on."""
        chunks = set()
        for source, quote, start in _traces(golden):
            if found := self.corpus.find(source, quote, start):
                chunks.add(found[0])
                self.asked[self.corpus.usable[found[0]].source, found[1]].append(golden.question)
        return chunks

    def add_golden(self, golden: AnyGolden) -> None:
        chunks = self.note_asked(golden)
        self.chunk_uses.update(chunks)
        self.group_goldens.update(set(map(self.corpus.group_of, chunks)))
        self.section_goldens.update(set(map(self.section_of, chunks)))

    def add_outcome(self, outcome: Outcome) -> None:
        for anchor in outcome.slot.anchors:
            sentence = (anchor.source, anchor.start)
            index = self.corpus.index_at(anchor.source, anchor.chunk_start)
            if outcome.rejection and index is not None:
                self.failures[sentence] += 1
                self.failed_as.add((outcome.slot.kind, sentence))
                self.chunk_uses[index] += 1
                self.group_misses[self.corpus.group_of(index)] += 1
                self.section_misses[self.section_of(index)] += 1
            elif outcome.golden and outcome.golden.question not in self.asked[sentence]:
                self.asked[sentence].append(outcome.golden.question)


def _traces(golden: AnyGolden) -> list[tuple[str, str, int | None]]:
    """Its evidence or, failing that, the last line of each chunk in its context."""
    if golden.evidence or not golden.source_file:
        return [(evidence.source, evidence.quote, evidence.start) for evidence in golden.evidence]
    return [(golden.source_file, chunk.strip().rpartition("\n")[2], None) for chunk in golden.context or ()]
