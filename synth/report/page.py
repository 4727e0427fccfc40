"""Fill in the page. Every value is escaped, and the page runs no script and loads nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence

from synth.generate.kinds import labels_of
from synth.ingest.corpus import Corpus
from synth.model.golden import AnyGolden
from synth.model.journal import Entry
from synth.report import figures
from synth.report.templates import fill

MOST_DOCUMENTS = 500


def render(name: str, goldens: Sequence[AnyGolden], entries: Iterable[Entry], corpus: Corpus | None) -> str:
    in_use = [golden for golden in goldens if golden.counts]
    accepted, rejections, usage = figures.history(entries)
    bins, overlap_by_kind = figures.overlaps(in_use)
    documents = figures.documents(in_use, corpus)
    return fill(
        "synth.report",
        "page.html",
        labels_of=labels_of,
        name=name,
        count=len(in_use),
        statuses=Counter(golden.standing for golden in goldens).most_common(),
        models=sorted({name for g in goldens if g.quality for name in (g.quality.generator, g.quality.critic) if name}),
        documents=documents,
        most_documents=MOST_DOCUMENTS,
        has_corpus=corpus is not None,
        sections=sum(row.sections or 0 for row in documents),
        bare_sections=sum(len(row.bare) for row in documents),
        kinds=Counter(map(figures.kind_of, in_use)).most_common(),
        accepted=accepted,
        funnel=figures.funnel(accepted, rejections) if accepted or rejections else [],
        usage=usage,
        bins=bins,
        overlap_by_kind=overlap_by_kind,
        samples=figures.samples(in_use),
    )
