"""The rows that changed their verdict, and whether retrieval or the answer changed it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from synth_eval.comparison.pairing import Pairing
from synth_eval.comparison.shapes import Flip
from synth_eval.record.blame import OF_RETRIEVAL, Blame
from synth_eval.record.run_file import Row
from synth_eval.results import Verdict

_FELL = (Verdict.PASSED, Verdict.FAILED)


def flips_of(pairing: Pairing) -> Iterator[Flip]:
    for place, (before, after) in enumerate(pairing.rows):
        results = [found[place] for found in pairing.metrics.values() if place in found and not found[place][0].flaky]
        worse = [new for old, new in results if (old.verdict, new.verdict) == _FELL]
        better = [new.name for old, new in results if (new.verdict, old.verdict) == _FELL]
        if worse or better or (pairing.same_metrics and before.verdict != after.verdict):
            names = [each.name for each in worse]
            errors = (new.reason for _, new in results if new.verdict is Verdict.ERRORED)
            yield Flip(
                id=after.id,
                input=after.input,
                before=before.verdict,
                after=after.verdict,
                worse=names,
                better=better,
                reason=worse[0].reason if worse else next(errors, None),
                blame=_cause(before, after, names) if worse else _cause(after, before, better) if better else None,
            )


def blame_of(flips: Iterable[Flip]) -> Blame | None:
    """Noise flips rows both ways, so those that got better are taken off those that got worse."""
    net: Counter[Blame] = Counter()
    for flip in flips:
        if flip.blame:
            net[flip.blame] += 1 if flip.worse else -1
    return next((side for side, count in net.most_common(1) if count > 0), None)


def _cause(good: Row, bad: Row, failing: list[str]) -> Blame | None:
    if good.retrieval_context is None and bad.retrieval_context is None:
        return None
    same_chunks = good.retrieval_context == bad.retrieval_context
    if not OF_RETRIEVAL.isdisjoint(failing):
        return None if same_chunks else "retrieval"  # on the same chunks, only the judge can have changed its mind
    if good.evidence_retrieved is not None and bad.evidence_retrieved is not None:
        return "retrieval" if bad.evidence_retrieved < good.evidence_retrieved else "answer"
    return "answer" if same_chunks else bad.blame
