"""The run file, format 1: what `synth eval` prints with `--json` and saves with `-o`, and what every report reads."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from synth.dataset.content import collector_paused, utf8
from synth.errors import InputError
from synth.model.run import Usage
from synth_eval.record.gates import Gates
from synth_eval.record.rows import Result, Row
from synth_eval.record.summary import Summary, summary_of

__all__ = ["Gates", "Result", "Row", "RunFile", "build_run", "load_run"]

FORMAT = 1


class RunFile(BaseModel):
    model_config = ConfigDict(defer_build=True)

    TERMS: ClassVar[Mapping[str, str]] = {}
    """What its reports say in place of metric, evolution or case."""

    format: int = FORMAT
    identifier: str | None = None
    created: str | None = None
    """In ISO 8601."""
    dataset: str | None = None
    app: str | None = None
    judge: str | None = None
    """Several are joined by commas. None if no metric needed one."""
    hyperparameters: dict[str, Any] = Field(default_factory=dict)
    repeat: int = 1
    stopped: bool = False
    """The provider or a limit ended it early, and what it had not reached is errored."""
    summary: Summary
    usage: Usage
    rows: list[Row]

    def encoded(self) -> Iterator[bytes]:
        """JSON in UTF-8, a row at a time, so that a large run is never held twice."""
        yield _json(self.model_dump(exclude={"rows"}))[:-1] + b', "rows": ['
        for place, row in enumerate(self.rows):
            yield b", " * bool(place) + _json(row.model_dump())
        yield b"]}\n"


def build_run(
    rows: Sequence[Row],
    usage: Usage,
    gates: Gates | None = None,
    *,
    left_out: Mapping[str, int] | None = None,
    stopped: bool = False,
    **labels: Any,
) -> RunFile:
    """From `Row.of` each scored case. Rows may differ in their metrics. `labels` are other fields of the file."""
    judges = {result.judge for row in rows for result in row.metrics}
    return RunFile(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        judge=", ".join(sorted(filter(None, judges))) or None,
        repeat=max((len(row.repeats) for row in rows if row.repeats), default=1),
        stopped=stopped,
        summary=summary_of(rows, gates or Gates(), left_out, stopped=stopped),
        usage=usage,
        rows=list(rows),
        **{name: value for name, value in labels.items() if value is not None},
    )


@collector_paused()
def load_run(path: Path) -> RunFile:
    advice = "Save one with synth eval -o."
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a run file: it is not JSON ({error}). {advice}") from error
    if not isinstance(fields, dict) or not isinstance(rows := fields.get("rows"), list):
        raise InputError(f"{path} is not a run file: it has no rows. {advice}")
    if fields.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} is a run file of format {fields['format']}. Upgrade Synth to read it.")
    try:
        for place, row in enumerate(rows):  # in place, so that each is freed as it is read
            rows[place] = Row.model_validate(row)
        return RunFile.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "a row"
        raise InputError(f"{path} is not a run file: {where}: {first['msg']}. {advice}") from error


def _json(fields: object) -> bytes:
    return utf8(json.dumps(fields, ensure_ascii=False, default=str))
