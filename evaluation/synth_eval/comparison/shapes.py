"""What `synth compare --json` prints."""

from typing import Any, Literal

from pydantic import BaseModel

from synth_eval.record.blame import Blame
from synth_eval.results import Verdict

Change = Literal["regression", "improvement", "no_change", "too_small"]


class Difference(BaseModel):
    name: str
    """A metric, or else overall (whole cases) or scored (cases that got a score, and met no error)."""
    measure: Literal["pass_rate", "mean_score"]
    pairs: int
    before: float
    after: float
    difference: float
    interval: tuple[float, float]
    confidence: float
    """Of the interval. The more figures moved, the higher, as they share one allowance for false alarms."""
    change: Change
    decides: bool
    """Not for a flaky metric, nor for the mean score of one that has a pass rate."""


class Flip(BaseModel):
    id: str
    input: str
    before: Verdict
    after: Verdict
    worse: list[str]
    """The metrics that passed and now fail."""
    better: list[str]
    reason: str | None
    """Of the first that is worse, or the error."""
    blame: Blame | None


class Comparison(BaseModel):
    format: int = 1
    verdict: Change
    reason: str
    blame: Blame | None
    """For a regression, where that can be told."""
    pairs: int
    documents: int
    differences: list[Difference]
    flips: list[Flip]
    hyperparameters: dict[str, tuple[Any, Any]]
    """Those that differ."""
    notes: list[str]
