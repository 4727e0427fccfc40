"""A labelled file as cases for one metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synth.dataset.files import check_exists, load_goldens
from synth.dataset.identity import ids_of
from synth.dataset.spellings import AS_USUAL, Notice, Spelling
from synth.errors import InputError
from synth.ingest.records import plain_key
from synth.model.golden import AnyGolden, Golden
from synth_eval.calibration.labels import columns_of, label_column, read_labels, reading_in_words
from synth_eval.golden_case import case_of
from synth_eval.metrics.metric import Metric
from synth_eval.test_case import Case

# Where labelled sets keep a field that no row has under our name.
_STAND_INS = {
    "actual_output": ("output", "response", "answer"),
    "retrieval_context": ("context",),
    "context": ("retrieval_context",),
}


@dataclass(frozen=True)
class LabelledRow:
    case: Case
    passes: bool
    document: str | None
    group: str | None


@dataclass(frozen=True)
class Labelling:
    """How to read a file."""

    column: str | None = None
    passing: Sequence[str] = ()
    by: str | None = None
    spelling: Spelling = AS_USUAL


def labelled_rows(file: Path, metric: Metric[Any], how: Labelling, notice: Notice) -> tuple[list[LabelledRow], int]:
    """With the number of rows that have no label. Those are not judged."""
    check_exists(file)
    remarks: list[str] = []
    loaded = load_goldens(file, remarks.append, how.spelling)
    if remarks:
        notice(remarks[0] + f" And {len(remarks) - 1:,} more such notices." * (len(remarks) > 1))
    goldens = dict(zip(ids_of(loaded), loaded, strict=True))
    if len(goldens) < len(loaded):
        raise InputError(f"Rows of {file} share an id. Give each its own, so that a disagreement can be traced.")
    columns = {key: columns_of(golden) for key, golden in goldens.items()}
    column = label_column(list(columns.values()), how.column)
    cells = {key: row.get(column) for key, row in columns.items()}
    labels = read_labels(cells, column, metric.key, how.passing)
    reading = reading_in_words(cells, labels, column)
    if len(set(labels.values())) < 2:
        raise InputError(f"{reading} Agreement needs rows of both kinds: label more, or check --pass-label.")
    notice(reading)
    values = {key: vars(goldens[key]) | columns[key] for key in labels}
    if how.by and not any(row.get(plain_key(how.by)) is not None for row in values.values()):
        raise InputError(f"No labelled row of {file} has the column {how.by!r}, which --by names.")
    first = next(iter(labels))
    borrowed = _borrowed(metric.required_fields(case_of(goldens[first], first, file)), list(values.values()), notice)
    rows = [
        LabelledRow(
            case_of(_for_the_judge(goldens[key], column, borrowed, values[key]), key, file),
            passes,
            goldens[key].source_file,
            str(values[key].get(plain_key(how.by), "(none)")) if how.by else None,
        )
        for key, passes in labels.items()
    ]
    return rows, len(goldens) - len(rows)


def _borrowed(fields: Sequence[str], rows: Sequence[Mapping[str, Any]], notice: Notice) -> dict[str, str]:
    held = {name for row in rows for name, value in row.items() if value is not None}
    borrowed = {}
    for name in [name for name in fields if name in Golden.model_fields and name not in held and "input" in held]:
        if not (other := next((each for each in _STAND_INS.get(name, ()) if each in held), None)):
            raise InputError(f"The metric needs {name}, and no row has it. Name its column with --field {name}=COLUMN.")
        notice(f"Reading '{other}' as {name}.")
        borrowed[name] = other
    return borrowed


def _for_the_judge(golden: AnyGolden, column: str, borrowed: Mapping[str, str], values: Mapping[str, Any]) -> AnyGolden:
    """Without its label, which a metric that reads metadata would show to the judge."""

    def unlabelled(fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {key: unlabelled(value) for key, value in fields.items() if plain_key(str(key)) != column}

    taken = {name: values.get(other) for name, other in borrowed.items()}
    texts = {name: str(value) if isinstance(value, int | float) else value for name, value in taken.items()}
    return golden.model_construct(**unlabelled(dict(golden)) | texts)
