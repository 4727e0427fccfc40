"""The built-in metrics by name, and what each says about itself."""

import inspect
import re
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel

from synth.errors import InputError
from synth_eval import metrics
from synth_eval.errors import advice_on
from synth_eval.metrics.metric import Category, JudgedMetric, Metric, parameters_of
from synth_eval.metrics.parameters import REQUIRED, Parameter
from synth_eval.test_case import ConversationalTestCase

MetricClass = type[Metric[Any]]

_EXPORTED: dict[str, MetricClass] = {
    name: kind for name in metrics.__all__ if issubclass(kind := getattr(metrics, name), Metric)
}
CATALOG: dict[str, MetricClass] = {
    kind.key: kind
    for kind in sorted(_EXPORTED.values(), key=lambda kind: (get_args(Category).index(kind.category), kind.key))
    if "key" in vars(kind)
}
COMMON_PARAMETERS = parameters_of(JudgedMetric)


class ParameterEntry(BaseModel):
    name: str
    type: str
    required: bool
    default: Any
    choices: list[str]
    description: str

    @classmethod
    def of(cls, parameter: Parameter) -> Self:
        required = parameter.default is REQUIRED
        return cls(
            name=parameter.name,
            type=parameter.kind,
            required=required,
            default=None if required else parameter.default,
            choices=parameter.choices,
            description=parameter.description,
        )


class Entry(BaseModel):
    """One metric, as `synth metrics --json` prints it."""

    name: str
    aliases: list[str]
    category: Category
    requires_llm_judge: bool
    mode: Literal["single-turn", "conversation", "both"]
    required_fields: list[str]
    parameters: list[ParameterEntry]
    classes: list[str]
    threshold: float | None
    description: str

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @property
    def own_parameters(self) -> list[ParameterEntry]:
        return [each for each in self.parameters if each.name not in COMMON_PARAMETERS]

    @property
    def needs(self) -> str:
        fields = ", ".join(self.required_fields) or "the fields that you name"
        return f"{fields}; or turns" if self.mode == "both" else fields


def entry(kind: MetricClass) -> Entry:
    listed = CATALOG[kind.key]
    return Entry(
        name=kind.key,
        aliases=list(kind.aliases),
        category=kind.category,
        requires_llm_judge=kind.judged,
        mode="both"
        if len(kind.takes) > 1
        else "conversation"
        if ConversationalTestCase in kind.takes
        else "single-turn",
        required_fields=list(kind.needs),
        parameters=[ParameterEntry.of(each) for each in parameters_of(kind).values()],
        classes=sorted((name for name, each in _EXPORTED.items() if each.key == kind.key), key=listed.__name__.__ne__),
        threshold=kind.default_threshold,
        description=inspect.cleandoc(listed.__doc__ or ""),
    )


def _bare(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower()).removesuffix("metric")


# An alias that is also a class's name means that class, which may preset a parameter.
_BY_NAME = {_bare(name): kind for name, kind in [*CATALOG.items(), *_EXPORTED.items()]}


def find(name: str) -> MetricClass:
    """By its name, an alias or its class's name, in any spelling."""
    if kind := _BY_NAME.get(_bare(name)):
        return kind
    hint = advice_on(name.lower(), CATALOG, "`synth metrics` lists them.")
    raise InputError(f"There is no metric '{name}'. {hint}")
