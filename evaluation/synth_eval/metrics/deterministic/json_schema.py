"""Check an output against a JSON Schema or a Pydantic class."""

import json
from collections.abc import Callable
from typing import Any, NoReturn

from pydantic import BaseModel, ValidationError

from synth.errors import InputError
from synth_eval.errors import CaseError
from synth_eval.judge.judge import Judge
from synth_eval.metrics.deterministic.text import TextMetric
from synth_eval.metrics.parameters import param
from synth_eval.results import Score
from synth_eval.test_case import LLMTestCase

Validator = Callable[[str, Any], str | None]
"""Takes the text and what it parses to, and gives the fault."""


class JsonSchemaMetric(TextMetric):
    """1 if the output is JSON that fits the schema; else 0. A code fence is not stripped."""

    key, aliases = "json_schema", ("json_correctness",)
    positional = ("schema", "model", "threshold")

    schema: Any = param("A JSON Schema, or a Pydantic class.")
    model: Any = param("No effect: no model is called.", default=None)

    def __init__(self, *args: Any, **given: Any) -> None:
        if "expected_schema" in given and "schema" not in given:
            given["schema"] = given.pop("expected_schema")
        super().__init__(*args, **given)

    def prepare(self, given: dict[str, Any]) -> None:
        schema = type(self.schema) if isinstance(self.schema, BaseModel) else self.schema
        is_class = isinstance(schema, type) and issubclass(schema, BaseModel)
        self._fault_in = _by_class(schema) if is_class else _by_schema(schema)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        try:
            value = _DECODER.decode(case.output)
        except (ValueError, RecursionError) as error:
            return Score(0.0, f"The output is not JSON: {error}.")
        fault = self._fault_in(case.output, value)
        return Score(0.0, fault[:500]) if fault else Score(1.0, "The output fits the schema.")


class JsonCorrectnessMetric(JsonSchemaMetric):
    title = "Json Correctness"


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def _by_class(shape: type[BaseModel]) -> Validator:
    def fault_in(text: str, _: Any) -> str | None:
        try:
            shape.model_validate_json(text)
        except ValidationError as error:
            return "; ".join(f"{'.'.join(['$', *map(str, each['loc'])])}: {each['msg']}" for each in error.errors())
        return None

    return fault_in


def _by_schema(schema: Any) -> Validator:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        schema = json.loads(schema) if isinstance(schema, str) else schema
        if not isinstance(schema, dict):
            raise ValueError("give a JSON Schema as an object, or a Pydantic class")
        kind = jsonschema.validators.validator_for(schema)
        kind.check_schema(schema)
    except (ValueError, jsonschema.SchemaError) as error:
        raise InputError(f"Invalid 'schema' for json_schema: {getattr(error, 'message', error)}.") from error
    # With a registry of its own, a reference to an address is an error and is never fetched.
    validator = kind(schema, registry=Registry())

    def fault_in(_: str, value: Any) -> str | None:
        try:
            error = next(validator.iter_errors(value), None)
        except Unresolvable as missing:
            raise CaseError(f"the schema refers to {missing.ref}, which it does not hold") from missing
        return f"{error.json_path}: {error.message}" if error else None

    return fault_in
