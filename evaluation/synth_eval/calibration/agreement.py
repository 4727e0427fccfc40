"""Agreement between two sets of verdicts, and the threshold that gives the most.

Intervals come from Dirichlet draws of the table of verdicts. A bootstrap would call 10 of 10 certain.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

DRAWS = 4000
JEFFREYS_PRIOR = 0.5
RESAMPLES = 400
FOLDS = 10
LEAST_OF_EACH = 10
"""Passes and fails, to choose a threshold from."""


class Estimate(BaseModel):
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


class Agreement(BaseModel):
    rows: int
    both_pass: int
    both_fail: int
    false_passes: int
    """People failed the row, and the judge passed it."""
    false_fails: int
    balanced_accuracy: Estimate | None
    """The mean of the two shares below. None unless people both passed and failed some rows."""
    passes_kept: Estimate | None
    fails_caught: Estimate | None
    kappa: Estimate | None


class BestThreshold(BaseModel):
    threshold: Estimate
    fitted: float
    """Its balanced accuracy on the rows that chose it, which is too high."""
    held_out: Estimate
    """Balanced accuracy when each row's threshold is chosen without that row."""
    gain: Estimate
    """Of `held_out` over the present threshold, on the same rows."""
    recommended: bool


def agreement(people: Flags, judge: Flags, documents: Sequence[Hashable]) -> Agreement:
    counts = np.bincount(2 * people + judge, minlength=4)
    figures: dict[str, Estimate | None] = dict.fromkeys(["balanced_accuracy", "passes_kept", "fails_caught", "kappa"])
    if people.any() and not people.all():
        both_fail, false_pass, false_fail, both_pass = _tables(counts, _design_effect(people == judge, documents))
        passed, judged = both_pass + false_fail, both_pass + false_pass
        kept, caught = both_pass / passed, both_fail / (1 - passed)
        chance = passed * judged + (1 - passed) * (1 - judged)
        kappa = (both_pass + both_fail - chance) / (1 - chance)
        figures = dict(zip(figures, map(_estimate, [(kept + caught) / 2, kept, caught, kappa]), strict=True))
    cells = dict(zip(["both_fail", "false_passes", "false_fails", "both_pass"], counts.tolist(), strict=True))
    return Agreement.model_validate({"rows": len(people), **cells, **figures})


def best_threshold(
    people: Flags, scores: Numbers, present: float, documents: Sequence[Hashable]
) -> BestThreshold | None:
    if min(people.sum(), (~people).sum()) < LEAST_OF_EACH:
        return None
    random = np.random.default_rng(0)
    order = np.lexsort((scores, people))  # so that the file's order changes nothing
    people, scores, documents = people[order], scores[order].round(9), [documents[at] for at in order]
    sides = [np.flatnonzero(~people), np.flatnonzero(people)]

    def chosen(rows: NDArray[np.intp] | Flags) -> float:
        return _best_cut(people[rows], scores[rows], present)

    folds = np.empty(len(people), int)
    folds[np.concatenate([random.permutation(side) for side in sides])] = np.arange(len(people)) % FOLDS
    held_out = scores >= np.array([chosen(folds != fold) for fold in range(FOLDS)])[folds]
    resamples = (np.concatenate([random.choice(side, len(side)) for side in sides]) for _ in range(RESAMPLES))
    threshold = _estimate(np.array([chosen(np.arange(len(people))), *map(chosen, resamples)]))
    right = (scores >= threshold.value) == people
    gain = _gain(people, held_out, scores >= round(present, 9), documents)
    estimate = agreement(people, held_out, documents).balanced_accuracy
    assert estimate
    return BestThreshold(
        threshold=threshold,
        fitted=float(right[people].mean() + right[~people].mean()) / 2,
        held_out=estimate,
        gain=gain,
        recommended=gain.low > 0 and estimate.low > 0.5,
    )


def _best_cut(people: Flags, scores: Numbers, present: float) -> float:
    """A round number between two neighbouring scores. Of equally good ones, the nearest to the present one."""
    levels = np.unique(scores)
    cuts = np.array([present, *levels[1:]])
    passes, fails = np.sort(scores[people]), np.sort(scores[~people])
    merit = fails.searchsorted(cuts - 1e-9) * len(passes) - passes.searchsorted(cuts - 1e-9) * len(fails)
    if not (best := np.lexsort((abs(cuts - present), -merit))[0]):
        return present
    below, above = float(levels[best - 1]), float(levels[best])
    rounded = (round((below + above) / 2, digits) for digits in range(2, 10))
    return next((cut for cut in rounded if below < cut <= above), above)


def _gain(people: Flags, new: Flags, old: Flags, documents: Sequence[Hashable]) -> Estimate:
    change = (new == people).astype(int) - (old == people)
    counts = np.bincount(3 * people + change + 1, minlength=6)
    sides = _tables(counts, _design_effect(change, documents)).reshape(2, 3, -1)
    return _estimate(((sides[:, 2] - sides[:, 0]) / sides.sum(axis=1)).mean(axis=0))


def _tables(counts: NDArray[np.intp], design_effect: float) -> Numbers:
    """A row for each cell: its share as counted, and then in each draw."""
    draws = np.random.default_rng(0).dirichlet(counts / design_effect + JEFFREYS_PRIOR, DRAWS)
    return np.vstack([counts / counts.sum(), draws]).T


def _estimate(figures: Numbers) -> Estimate:
    """The first figure is the one observed."""
    value, (low, high) = figures[0], np.quantile(figures[1:], [0.025, 0.975])
    return Estimate(value=round(value, 9), low=round(min(low, value), 4), high=round(max(high, value), 4))


def _design_effect(values: Flags | NDArray[np.intp], documents: Sequence[Hashable]) -> float:
    """How many rows are worth one independent row, where those of one document go together."""
    numbers: dict[Hashable, int] = {}
    clusters = [numbers.setdefault(document, len(numbers)) for document in documents]
    residuals = values - values.mean()
    if not 1 < len(numbers) < len(values) or not residuals.any():
        return 1.0
    between = (np.bincount(clusters, residuals) ** 2).sum() * len(numbers) / (len(numbers) - 1)
    return max(1.0, float(between / (residuals**2).sum()))
