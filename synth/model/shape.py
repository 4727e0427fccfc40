"""What the shapes in a dataset share: unknown keys survive, and DeepEval's optional fields are saved only when set."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

T = TypeVar("T")

SavedIfSet = Annotated[T | None, Field(exclude_if=lambda value: value is None)]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow", serialize_by_alias=True)


class NullIsUnset(Open):
    """A spreadsheet has one kind of empty cell, so a null and a missing key must mean the same."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data
