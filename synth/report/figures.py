"""The figures about a dataset. No model is used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from statistics import fmean

from synth.generate.plan.coverage import Coverage
from synth.ingest.corpus import Corpus
from synth.ingest.terms import terms
from synth.model.golden import AnyGolden
from synth.model.journal import Entry
from synth.model.run import Reason, Rejection, Usage

OVERLAP_BINS = 10
SAMPLES = 9

_STAGES = {
    "Got a reply": (Reason.NO_REPLY,),
    "Well worded": (
        Reason.NOT_A_QUESTION,
        Reason.NOT_STANDALONE,
        Reason.GIVES_ANSWER,
        Reason.WRONG_LANGUAGE,
        Reason.OFF_STYLE,
    ),
    "Backed by evidence": (Reason.UNSUPPORTED, Reason.DISAGREEMENT, Reason.LOW_SCORE),
    "Of its kind": (Reason.WRONG_KIND,),
    "Not a repeat": (Reason.DUPLICATE,),
}


@dataclass
class DocumentRow:
    source: str
    goldens: int
    sections: int | None = None
    """None where the document was not read."""
    bare: list[str] = field(default_factory=list)
    """The sections that no golden draws on."""


@dataclass
class FunnelStep:
    label: str
    left: int
    lost: dict[str, int]


def documents(goldens: Sequence[AnyGolden], corpus: Corpus | None) -> list[DocumentRow]:
    """Those with the fewest goldens first."""
    counts = Counter(chain.from_iterable(golden.sources for golden in goldens))
    rows = {source: DocumentRow(source, count) for source, count in counts.items()}
    if corpus:
        coverage = Coverage(corpus)
        for golden in goldens:
            coverage.add_golden(golden)
        for source, indexes in corpus.by_source.items():
            sections = {coverage.section_of(index): corpus.usable[index] for index in indexes}
            bare = [
                chunk.heading or f"“{chunk.body.strip()[:60]}…”"
                for section, chunk in sections.items()
                if section not in coverage.section_goldens
            ]
            rows[source] = DocumentRow(source, counts[source], len(sections), bare)
    return sorted(rows.values(), key=lambda row: (row.goldens, -len(row.bare), row.source))


def history(entries: Iterable[Entry]) -> tuple[int, list[Rejection], Usage | None]:
    """From the journal: how many candidates were accepted, those that were not, and what they all cost."""
    accepted, rejections, usage = 0, [], None
    for outcome in chain.from_iterable(entry.outcomes for entry in entries):
        accepted += outcome.golden is not None
        if outcome.rejection:
            rejections.append(outcome.rejection)
        if outcome.spent:
            usage = (usage or Usage()) + outcome.spent
    return accepted, rejections, usage


def funnel(accepted: int, rejections: Sequence[Rejection]) -> list[FunnelStep]:
    reasons = Counter(rejection.reason for rejection in rejections)
    steps = [FunnelStep("Candidates", accepted + len(rejections), {})]
    for label, causes in _STAGES.items():
        lost = {str(reason): reasons[reason] for reason in causes if reasons[reason]}
        if lost or causes != (Reason.NO_REPLY,):
            steps.append(FunnelStep(label, steps[-1].left - sum(lost.values()), lost))
    return steps


def overlap(golden: AnyGolden) -> float | None:
    """The share of the question's meaningful words that are in its evidence or, failing that, its context."""
    asked = terms(golden.question)
    text = " ".join([evidence.quote for evidence in golden.evidence] or golden.context or ())
    return len(asked & terms(text)) / len(asked) if asked and text else None


def overlaps(goldens: Sequence[AnyGolden]) -> tuple[list[int], dict[str, float]]:
    """How many goldens fall in each tenth, and the mean for each kind."""
    bins = [0] * OVERLAP_BINS
    by_kind = defaultdict(list)
    for golden in goldens:
        if (share := overlap(golden)) is not None:
            bins[min(int(share * OVERLAP_BINS + 1e-9), OVERLAP_BINS - 1)] += 1
            by_kind[golden.kind].append(share)
    return bins, {kind: fmean(shares) for kind, shares in by_kind.items()}


def samples(goldens: Sequence[AnyGolden]) -> list[AnyGolden]:
    """One of each kind in turn."""
    by_kind = defaultdict(list)
    for golden in goldens:
        by_kind[golden.kind].append(golden)
    return [golden for golden in chain.from_iterable(zip_longest(*by_kind.values())) if golden][:SAMPLES]
