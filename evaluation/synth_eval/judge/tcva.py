"""Temperature-controlled verdict aggregation: a mean that leans to the worst weight or the best, by leniency."""

from collections.abc import Sequence
from statistics import fmean, geometric_mean

_NEARLY_ZERO = 1e-9


def power_mean(values: Sequence[float], power: float, weights: Sequence[float] | None = None) -> float:
    return float(fmean([value**power for value in values], weights) ** (1 / power))


def tcva(weights: Sequence[float], leniency: float) -> float:
    power = -8 + 22.5 * (leniency - 0.1)
    positive = [max(weight, _NEARLY_ZERO) for weight in weights]
    # Close to a power of 0, the formula loses its precision and the geometric mean is its limit.
    mean = geometric_mean(positive) if abs(power) < 1e-6 else power_mean(positive if power < 0 else weights, power)
    return round(float(mean * (1 - weights.count(0) / len(weights)) ** (1.5 - leniency)), 4)
