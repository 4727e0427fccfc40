"""What became of one piece of evidence."""

from collections.abc import Iterable
from dataclasses import dataclass

from synth.dataset.staleness.citation import Citation
from synth.dataset.staleness.library import Source
from synth.ingest.sentences import Span
from synth.model.check import State
from synth.model.golden import Difference


@dataclass
class Finding:
    citation: Citation
    state: State
    source: Source | None = None
    quote: Span | None = None
    """The evidence, or what has taken its place."""
    difference: Difference | None = None


def state_of(findings: Iterable[Finding]) -> State:
    return max((finding.state for finding in findings), key=list(State).index, default=State.UNTRACKED)


def differences(findings: Iterable[Finding]) -> list[Difference]:
    found = (finding.difference for finding in findings)
    return list({(each.source, each.old, each.new): each for each in found if each}.values())
