"""A metric's parameters are declared once, and from that are checked, listed in the catalog and read from flags."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from synth.errors import InputError
from synth_eval.errors import advice_on

REQUIRED: Any = object()

Share = Annotated[float, Field(ge=0, le=1)]
Leniency = Annotated[float, Field(ge=0.1, le=1)]
Count = Annotated[int, Field(ge=1)]
Name = Annotated[str, StringConstraints(pattern=r"\S")]
Text = Annotated[Name, Field(json_schema_extra={"prose": True})]
Names = Annotated[list[Name], Field(min_length=1)]
Texts = Annotated[list[Text], Field(min_length=1)]


@dataclass(frozen=True)
class Parameter:
    description: str
    default: Any
    name: str = ""
    hint: Any = None

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.hint, config=ConfigDict(allow_inf_nan=False))

    @cached_property
    def _schema(self) -> dict[str, Any]:
        """Without its null option, and with each reference filled in."""
        whole = self.adapter.json_schema()

        def plain(part: dict[str, Any]) -> dict[str, Any]:
            part = whole["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part.get("anyOf", [part])[0]
            return {**part, "items": plain(part["items"])} if "items" in part else part

        return plain(whole)

    @property
    def choices(self) -> list[str]:
        return list(self._schema.get("items", self._schema).get("enum", ()))

    @property
    def prose(self) -> bool:
        """Its text may hold commas."""
        return bool(self._schema.get("items", self._schema).get("prose"))

    @property
    def kind(self) -> str:
        match self._schema:
            case {"type": "boolean"}:
                return "boolean"
            case {"type": "number" | "integer"}:
                return "number"
            case {"type": "string"}:
                return "enum" if self.choices else "text" if self.prose else "string"
            case {"type": "array", "items": {"type": "string"}}:
                return "string_list"
        return "string" if self.name == "model" else "json"


def param(description: str, *, default: Any = REQUIRED) -> Any:
    return Parameter(description, default)


def checked(metric: str, parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value, given or by default."""
    for name in given.keys() - parameters.keys():
        hint = advice_on(name, parameters, f"See `synth metrics {metric}`.")
        raise InputError(f"{metric} has no parameter '{name}'. {hint}")
    values = {}
    for name, parameter in parameters.items():
        if (value := given.get(name, parameter.default)) is REQUIRED:
            raise InputError(f"{metric} needs '{name}'. {parameter.description}")
        try:
            values[name] = parameter.adapter.validate_python(value) if name in given else value
        except ValidationError as error:
            first = error.errors()[0]
            fault = "It cannot be blank" if first["type"] == "string_pattern_mismatch" else first["msg"]
            raise InputError(f"Invalid '{name}' for {metric}: {fault.removeprefix('Value error, ')}.") from error
    return values
