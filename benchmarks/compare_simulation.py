"""How often `synth compare` calls a regression, on simulated runs. Usage: compare_simulation.py [TRIALS]

A row passes when a sum of normal effects is under a threshold. Both runs share its document's difficulty and its own.
Each run draws anew a shock to the whole document, and the row's noise.
"""

import sys
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from synth_eval.comparison.figures import Figure, conclude, weigh
from synth_eval.record.intervals import rate_interval


@dataclass(frozen=True)
class World:
    goldens: int = 300
    documents: int = 30
    metrics: int = 1
    skew: float = 0
    """Document sizes fall off as rank to this power."""
    document: float = 0.2
    row: float = 0.5
    shock: float = 0.03
    """Shares of the variance. The rest is noise."""
    pass_rate: float = 0.8
    """Of each metric."""
    falling: int = 1
    drop: float = 0.1
    """In the pass rate of each of the first `falling` metrics."""

    def clusters(self) -> np.ndarray:
        weights = np.arange(1, self.documents + 1) ** -float(self.skew)
        return np.searchsorted(np.cumsum(weights / weights.sum()), (np.arange(self.goldens) + 0.5) / self.goldens)

    def runs(self, rng: np.random.Generator) -> list[np.ndarray]:
        """For each of two runs, whether each metric passed each row."""
        clusters = self.clusters()

        def effect(share: float, count: int) -> np.ndarray:
            # Half of each effect is common to the metrics.
            return np.sqrt(share / 2) * (rng.normal(size=count) + rng.normal(size=(self.metrics, count)))

        fixed = effect(self.document, self.documents)[:, clusters] + effect(self.row, self.goldens)
        noise = 1 - self.document - self.row - self.shock
        found = []
        for drop in (0, self.drop):
            rates = [self.pass_rate - drop * (place < self.falling) for place in range(self.metrics)]
            limits = np.array([[NormalDist().inv_cdf(rate)] for rate in rates])
            found.append(fixed + effect(self.shock, self.documents)[:, clusters] + effect(noise, self.goldens) < limits)
        return found


def alarm_rate(world: World, trials: int) -> float:
    rng, clusters, alarms = np.random.default_rng(0), world.clusters(), 0
    for _ in range(trials):
        before, after = (run.astype(float) for run in world.runs(rng))
        figures = [Figure("overall", "pass_rate", before.min(0), after.min(0))]
        figures += [Figure(f"m{n}", "pass_rate", before[n], after[n]) for n in range(world.metrics)]
        alarms += conclude(weigh(figures, clusters))[0] == "regression"
    return alarms / trials


def coverage(world: World, trials: int) -> float:
    """How often one run's 95% interval holds the true pass rate."""
    rng, clusters, held = np.random.default_rng(0), world.clusters(), 0
    for _ in range(trials):
        passed = np.bincount(clusters, world.runs(rng)[0][0])
        low, high = rate_interval([each for each in zip(passed, np.bincount(clusters), strict=True) if each[1]])
        held += low <= world.pass_rate <= high
    return held / trials


WORLDS = {
    "30 documents": World(),
    "100 documents": World(documents=100),
    "10 documents": World(documents=10),
    "5 documents": World(documents=5),
    "3 documents": World(documents=3),
    "2 documents": World(documents=2),
    # A shock to the only document would be a real change.
    "1 document": World(documents=1, document=0, row=0.7, shock=0),
    "30 documents of uneven size": World(skew=1),
    # Whole cases fall from 80% to 70%.
    "5 metrics, the drop spread over all": World(metrics=5, pass_rate=0.935, falling=5, drop=0.04),
    "5 metrics, the drop in one": World(metrics=5),
    "5 metrics, 5 documents": World(metrics=5, documents=5),
    "every verdict drawn anew": World(document=0, row=0, shock=0),
    "strong shocks": World(row=0.2, shock=0.3),
    "strong shocks, 5 metrics": World(row=0.2, shock=0.3, metrics=5),
    "strong shocks, 10 uneven documents": World(row=0.2, shock=0.3, documents=10, skew=1.5),
    "strong shocks, 3 documents": World(row=0.2, shock=0.3, documents=3),
    "12 goldens, 6 documents": World(goldens=12, documents=6),
}


def main(trials: str = "2000") -> None:
    print("| Runs | False alarms | 10-point drop found | A run's interval holds |\n|---|---|---|---|")
    for name, world in WORLDS.items():
        rates = [alarm_rate(each, int(trials)) for each in (replace(world, drop=0), world)]
        print(f"| {name} | {rates[0]:.1%} | {rates[1]:.1%} | {coverage(world, int(trials)):.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
