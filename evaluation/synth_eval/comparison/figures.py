"""Each figure's difference between two runs, and what they come to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from statistics import fmean
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from synth.cli.text import plural
from synth_eval.comparison.flips import blame_of, flips_of
from synth_eval.comparison.paired import FALSE_ALARMS, Values, reach, shared_tails
from synth_eval.comparison.pairing import Pairing, pair
from synth_eval.comparison.shapes import Change, Comparison, Difference
from synth_eval.record.run_file import Result, Row, RunFile
from synth_eval.results import CREDIT, Verdict

Scored = TypeVar("Scored")

# A set that could hide a drop of this size is too small to vouch for anything.
TELLING_DROP = 0.1
# To give nothing to judge is no worse than to fail.
_NO_WORSE = {Verdict.FAILED, Verdict.NOT_APPLICABLE}


@dataclass
class Figure:
    name: str
    measure: Literal["pass_rate", "mean_score"]
    before: Values
    after: Values
    decides: bool = True


def compare_runs(before: RunFile, after: RunFile, *, shared_only: bool = False) -> Comparison:
    pairing = pair(before, after, shared_only=shared_only)
    numbers: dict[str | int, int] = {}
    # A row that names no document stands alone.
    clusters = np.array(
        [numbers.setdefault(row.document or n, len(numbers)) for n, (_, row) in enumerate(pairing.rows)]
    )
    differences = weigh(list(_figures(pairing)), clusters)
    verdict, reason = conclude(differences)
    flips = list(flips_of(pairing))
    blame = blame_of(flips) if verdict == "regression" else None
    documents = sum(isinstance(key, str) for key in numbers)
    if documents == len(numbers) == 1:
        pairing.notes.append("All goldens are from one document, so they count as independent of each other.")
    old, new = before.hyperparameters, after.hyperparameters
    return Comparison(
        verdict=verdict,
        reason=reason
        + {"retrieval": " Retrieval is at fault.", "answer": " The answers are at fault."}.get(blame or "", ""),
        blame=blame,
        pairs=len(pairing.rows),
        documents=documents,
        differences=differences,
        flips=flips,
        hyperparameters={name: (old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)},
        notes=pairing.notes,
    )


def weigh(figures: Sequence[Figure], clusters: NDArray[np.intp]) -> list[Difference]:
    figures = [each for each in figures if not np.isnan(each.after - each.before).all()]
    deciding = [each for each in figures if each.decides]
    leads = bool(deciding) and deciding[0].name == "overall"
    tails = iter(shared_tails([each.after - each.before for each in deciding], first_leads=leads))
    return [_difference(each, clusters, next(tails) if each.decides else FALSE_ALARMS) for each in figures]


def conclude(differences: Sequence[Difference]) -> tuple[Change, str]:
    deciding = [each for each in differences if each.decides]
    if fell := ", ".join(_in_words(each) for each in deciding if each.change == "regression"):
        return "regression", f"Regression beyond noise: {fell}."
    if rose := ", ".join(_in_words(each) for each in deciding if each.change == "improvement"):
        return "improvement", f"Improvement beyond noise: {rose}."
    if not (rated := [each for each in deciding if each.name != "scored"]):
        return "too_small", "The set is too small to tell: no row has a verdict in both runs."
    leading = rated[0] if rated[0].name == "overall" else min(rated, key=lambda each: each.interval[0])
    drop = plural(round(-100 * leading.interval[0]), "point")
    if leading.change == "too_small":
        advice = "Add goldens, from more documents."
        return "too_small", f"The set is too small to tell: a drop of {drop} could hide in the noise. {advice}"
    return "no_change", f"No regression beyond noise: a drop of over {drop} is unlikely."


def _in_words(each: Difference) -> str:
    return f"{each.name} {100 * each.difference:+.0f} points"


def _difference(figure: Figure, clusters: NDArray[np.intp], tail: float) -> Difference:
    known = ~np.isnan(moves := figure.after - figure.before)
    mean, width = float(moves[known].mean()), reach(moves[known], clusters[known], tail)
    low, high = mean - width, mean + width
    unsure: Change = "too_small" if low < -TELLING_DROP else "no_change"
    return Difference(
        name=figure.name,
        measure=figure.measure,
        pairs=int(known.sum()),
        before=round(float(figure.before[known].mean()), 4),
        after=round(float(figure.after[known].mean()), 4),
        difference=round(mean, 4),
        interval=(round(max(low, -1), 4), round(min(high, 1), 4)),
        confidence=round(1 - 2 * tail, 4),
        change="regression" if high < 0 else "improvement" if low > 0 else unsure,
        decides=figure.decides,
    )


def _figures(pairing: Pairing) -> Iterator[Figure]:
    rows = {place: both for place, both in enumerate(pairing.rows) if not (both[0].flaky or both[1].flaky)}

    def columns(pairs: Mapping[int, tuple[Scored, Scored]], value: Callable[[Scored], float]) -> tuple[Values, Values]:
        table = np.full((len(pairing.rows), 2), nan)
        if places := [place for place in pairs if place in rows]:
            table[places] = [(value(pairs[place][0]), value(pairs[place][1])) for place in places]
        return table[:, 0], table[:, 1]

    def is_scored(row: Row) -> float:
        shared = [each for each in row.metrics if each.name in pairing.metrics and not each.flaky]
        errored = row.error or any(each.verdict is Verdict.ERRORED for each in shared)
        return not errored and (not shared or any(each.score is not None for each in shared))

    if pairing.same_metrics:
        yield Figure("overall", "pass_rate", *columns(rows, _row_passes))
    for name, results in pairing.metrics.items():
        steady = not any(result.flaky for result, _ in results.values())
        rate = Figure(name, "pass_rate", *columns(results, _passes), decides=steady)
        unrated = all(result.threshold is None for result, _ in results.values()) and bool(np.isnan(rate.after).all())
        score = Figure(name, "mean_score", *columns(results, _score), decides=steady and unrated)
        yield rate
        if not np.array_equal([rate.before, rate.after], [score.before, score.after], equal_nan=True):
            yield score
    # Unscored rows are in no rate, so an application that has begun to crash or to decline would look unchanged.
    telling = {place: both for place, both in rows.items() if {row.verdict for row in both} != _NO_WORSE}
    scored = Figure("scored", "pass_rate", *columns(telling, is_scored))
    if 0 in scored.before or 0 in scored.after:
        yield scored


def _row_passes(row: Row) -> float:
    return _mean([CREDIT.get(each.verdict) for each in row.repeats]) if row.repeats else CREDIT.get(row.verdict, nan)


def _passes(result: Result) -> float:
    return _mean(list(map(CREDIT.get, result.repeats.verdicts))) if result.repeats else CREDIT.get(result.verdict, nan)


def _score(result: Result) -> float:
    return _mean(result.repeats.scores) if result.repeats else nan if result.score is None else result.score


def _mean(values: Sequence[float | None]) -> float:
    return fmean([value for value in values if value is not None] or [nan])
