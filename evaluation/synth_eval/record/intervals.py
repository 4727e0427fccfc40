"""Confidence intervals for rows that come in clusters: those from one document tend to pass and fail together."""

import math
from collections.abc import Collection
from functools import cache

CONFIDENCE = 0.95
# Past this, Student's t is the normal curve to within 1%.
_MOST_DEGREES = 200


def rate_interval(clusters: Collection[tuple[int, int]]) -> tuple[float, float] | None:
    """From each cluster's passed and decided rows: Wilson's interval, on Korn and Graubard's effective sample size.

    With one cluster nothing is known of how clusters differ, so its rows count as independent.
    """
    if not (rows := sum(size for _, size in clusters)):
        return None
    rate, size, tail = sum(passed for passed, _ in clusters) / rows, float(rows), (1 - CONFIDENCE) / 2
    if len(clusters) > 1:
        variance, degrees = between_clusters(clusters)
        size = min(size, rate * (1 - rate) / variance) if variance else size
        size = max(degrees + 1, size * (t_beyond(tail, rows - 1) / t_beyond(tail, degrees)) ** 2)
    pull = 1.959964**2 / size
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(0.0, round(low, 4)), min(1.0, round(high, 4))


def between_clusters(clusters: Collection[tuple[float, int]]) -> tuple[float, int]:
    """The variance of the mean over all rows, and its degrees of freedom, from two or more clusters' sums and sizes.

    A few documents often have most of the rows. Hence the jackknife, and a count by the entropy of the sizes.
    """
    total, rows = sum(part for part, _ in clusters), sum(size for _, size in clusters)
    squares = sum(((total - part) / (rows - size) - total / rows) ** 2 for part, size in clusters)
    effective = math.exp(-sum(size / rows * math.log(size / rows) for _, size in clusters))
    return squares * (1 - 1 / len(clusters)), max(1, round(effective) - 1)


def t_beyond(tail: float, degrees: int) -> float:
    """The value that Student's t exceeds with this probability."""
    return _t_beyond(tail, min(degrees, _MOST_DEGREES))


@cache
def _t_beyond(tail: float, degrees: int) -> float:
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_within(angle, degrees) < 1 - 2 * tail else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _t_within(angle: float, degrees: int) -> float:
    """The chance that |t| is under sqrt(degrees) * tan(angle), by the finite series for whole degrees."""
    odd, cosine = degrees % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
