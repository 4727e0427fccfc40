"""How honest `synth calibrate`'s figures are, on simulated judges whose true accuracy is known."""

from statistics import NormalDist

import numpy as np
from synth_eval.calibration.agreement import agreement, best_threshold

TRIALS = 300
SPREAD = 0.15


def simulate(rows: int, fails_mean: float, passes_mean: float) -> str:
    def truth(threshold: float) -> float:
        return (NormalDist(fails_mean, SPREAD).cdf(threshold) + 1 - NormalDist(passes_mean, SPREAD).cdf(threshold)) / 2

    random, people, outcomes = np.random.default_rng(0), np.arange(rows) % 2 == 0, []
    for _ in range(TRIALS):
        scores = random.normal(np.where(people, passes_mean, fails_mean), SPREAD)
        now = agreement(people, scores >= 0.5, range(rows)).balanced_accuracy
        best = best_threshold(people, scores, 0.5, range(rows))
        real, held_out = truth(best.threshold.value), best.held_out
        covered = [now.low <= truth(0.5) <= now.high, held_out.low <= real <= held_out.high]
        outcomes.append([*covered, best.fitted - real, held_out.value - real, best.recommended])
    return (
        "intervals cover {:.0%} (held out {:.0%}); fitted is off by {:+.3f}, held out by {:+.3f}; "
        "a change is advised in {:.0%}"
    ).format(*np.mean(outcomes, axis=0))


if __name__ == "__main__":
    for name, means in {"useless": (0.5, 0.5), "0.5 is best": (0.35, 0.65), "0.7 is best": (0.55, 0.85)}.items():
        for count in (40, 200):
            print(f"{name}, {count} rows: {simulate(count, *means)}")
