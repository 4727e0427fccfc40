"""The interval on a mean difference between paired rows. A change is real when its interval leaves out zero."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from synth_eval.record.intervals import between_clusters, t_beyond

Values = NDArray[np.float64]
"""One for each row; NaN where a row has none."""

# The chance of calling equal systems a regression, over all figures. It leaves room under 5% for the approximations.
FALSE_ALARMS = 0.04


def reach(differences: Values, clusters: NDArray[np.intp], tail: float) -> float:
    """How far the true mean may lie from the one seen: the wider of what rows, and what whole documents, allow."""
    rows = len(differences)
    # McNemar's variance, with one more flip each way, so that a handful of rows never looks certain.
    by_row = NormalDist().inv_cdf(1 - tail) * float(np.sqrt(np.square(differences).sum() + 2)) / rows
    sizes, sums = np.bincount(clusters), np.bincount(clusters, differences)
    if len(held := list(zip(sums[sizes > 0].tolist(), sizes[sizes > 0].tolist(), strict=True))) < 2:
        return by_row
    variance, degrees = between_clusters(held)
    return max(by_row, t_beyond(tail, degrees) * float(np.sqrt(variance)))


def shared_tails(figures: Sequence[Values], *, first_leads: bool) -> list[float]:
    """Each figure's part of the allowance for false alarms. A leading one has half.

    Figures that moved on no row can raise no alarm, and those that moved alike raise the same one.
    """
    keys = [np.nan_to_num(each, nan=2.0).tobytes() for each in figures]
    moved = {key for key, each in zip(keys, figures, strict=True) if np.nansum(np.abs(each))}
    shares = dict.fromkeys(moved, 1 / max(1, len(moved)))
    if first_leads and len(moved) > 1 and keys[0] in moved:
        shares = dict.fromkeys(moved, 0.5 / (len(moved) - 1)) | {keys[0]: 0.5}
    return [FALSE_ALARMS * shares.get(key, 1) for key in keys]
