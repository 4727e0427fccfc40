"""A test plan: a judge, metrics, gates and an application, saved as TOML."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from synth.errors import InputError
from synth_eval.apps.spec import AppSpec
from synth_eval.errors import advice_on
from synth_eval.metrics.catalog import entry, find
from synth_eval.metrics.metric import JudgedMetric, Metric, parameters_of
from synth_eval.metrics.parameters import Share
from synth_eval.record.gates import Gates

MOST_REPEATS = 100


class _Table(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class PlannedMetric(_Table):
    """Its other keys are the metric's parameters."""

    model_config = ConfigDict(extra="allow")

    metric: str | None = None
    """A metric or a preset, if the table is not named after one."""
    min_pass_rate: Share | None = None
    """A gate on this metric alone."""


class PlannedGate(_Table):
    min_pass_rate: Share | None = None
    """Of whole cases. Without it, every result must pass, but for those of a metric with a gate of its own."""
    ignore_errors: bool | None = None


class Plan(_Table):
    mode: Literal["single-turn", "conversation"] | None = None
    """If it is set, a metric or a golden of the other mode is refused."""
    judge: str | None = None
    """The one model for every judged metric."""
    repeat: int | None = Field(default=None, ge=1, le=MOST_REPEATS)
    include: list[Path] = Field(default_factory=list)
    """Other plans, whose presets this one may use."""
    app: AppSpec = Field(default_factory=AppSpec)
    gate: PlannedGate = Field(default_factory=PlannedGate)
    metrics: dict[str, PlannedMetric] = Field(default_factory=dict)
    presets: dict[str, PlannedMetric] = Field(default_factory=dict)
    """Metrics with their parameters, which run only where `metrics` names them."""
    hyperparameters: dict[str, str | bool | int | float] = Field(default_factory=dict)
    """Saved with the run."""

    def built_metrics(self, *, pin_judge: bool = True) -> list[Metric[Any]]:
        metrics = [self._built(name) for name in self.metrics]
        for metric in metrics:
            if pin_judge and isinstance(metric, JudgedMetric):
                metric.model = self.judge
        return metrics

    def gates(self) -> Gates:
        least = {self._built(name).label: self._resolved(name).get("min_pass_rate") for name in self.metrics}
        return Gates(
            min_pass_rate=self.gate.min_pass_rate,
            metrics={name: rate for name, rate in least.items() if rate is not None},
            ignore_errors=bool(self.gate.ignore_errors),
        )

    def _resolved(self, name: str) -> dict[str, Any]:
        own = self.metrics[name].model_dump(exclude_none=True)
        kind = own.pop("metric", name)
        preset = self.presets[kind].model_dump(exclude_none=True) if kind in self.presets else {}
        return {"metric": kind} | preset | own

    def _built(self, name: str) -> Metric[Any]:
        given = self._resolved(name)
        given.pop("min_pass_rate", None)
        named = given.pop("metric")
        try:
            kind = find(named)
            if "model" in given:
                raise InputError("A plan has one judge. Name it at the top, as judge.")
            if self.mode and (mode := entry(kind).mode) not in (self.mode, "both"):
                raise InputError(f"It is a {mode} metric, and the plan's mode is {self.mode}.")
            if "name" in parameters_of(kind):
                return kind(**{"name": name} | given)
            metric = kind(**given)
        except InputError as error:
            raise InputError(f"[metrics.{name}]: {error}") from error
        if named != name:
            vars(metric)["name"] = name
        return metric


def load_plan(path: Path | str | None) -> Plan:
    """Checked in full, with its paths taken from its own folder. No path gives an empty plan."""
    if path is None:
        return Plan()
    plan, folder = _read(Path(path)), Path(path).parent
    plan.app.docs = [folder / each for each in plan.app.docs]
    for other in plan.include:
        plan.presets = _read(folder / other).presets | plan.presets
    try:
        labels = [metric.label for metric in plan.built_metrics()]
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"{path} has two metrics named {twice[0]}. Give one another name, with metric = ... in it.")
    return plan


def _read(path: Path) -> Plan:
    try:
        return Plan.model_validate(tomllib.loads(path.read_bytes().decode("utf-8-sig")))
    except FileNotFoundError as error:
        raise InputError(f"The plan {path} does not exist. synth init writes one.") from error
    except ValidationError as error:
        raise InputError(f"{path}: {_in_words(error)}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def _in_words(error: ValidationError) -> str:
    first = error.errors()[0]
    *tables, key = (str(part) for part in first["loc"] if part != "[key]")
    where = ".".join([*tables, key])
    if first["loc"][0] == "metrics" and first["type"] in ("dict_type", "model_type"):
        return "write each metric as a table, as in [metrics.faithfulness]."
    if first["type"] != "extra_forbidden":
        return f"{where}: {first['msg']}."
    shapes: dict[str, type[BaseModel]] = {"app": AppSpec, "gate": PlannedGate}
    known = list(shapes.get("".join(tables), Plan).model_fields)
    return f"unknown key '{where}'. " + advice_on(key, known, f"Use {', '.join(known)}.")
