"""For DeepEval's `add_goldens_from_json_file`, `add_goldens_from_jsonl_file` and `add_goldens_from_csv_file`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from synth.dataset.exports.records import Fields, check_extension, write_records
from synth.dataset.spellings import Notice
from synth.errors import InputError
from synth.model.golden import AnyGolden, ConversationalGolden

_SINGLE = (
    "input actual_output expected_output retrieval_context context name comments source_file tools_called "
    "expected_tools token_cost input_token_count output_token_count additional_metadata custom_column_key_values "
    "expectations".split()
)
_CONVERSATIONAL = (
    "scenario turns expected_outcome user_description persona context name comments additional_metadata "
    "custom_column_key_values expectations".split()
)


def export(goldens: Sequence[AnyGolden], path: Path, notice: Notice) -> int:
    check_extension(path, "DeepEval", ".json", ".jsonl", ".csv")
    if len(set(map(type, goldens))) > 1:
        raise InputError(
            "A DeepEval dataset holds questions or conversations, and this has both. Keep them in two files."
        )
    records = [_record(golden) for golden in goldens]
    if path.suffix.lower() == ".csv":
        lists = [(record, name) for record in records for name in ("context", "retrieval_context") if record.get(name)]
        if split := sum("|" in chunk for record, name in lists for chunk in record[name]):
            notice(f"DeepEval will split chunks that hold a '|' ({split:,}) when it reads CSV. JSON keeps them whole.")
        for record, name in lists:
            record[name] = "|".join(record[name])
        for record in records:
            record.pop("persona", None)
    return write_records(path, records, notice, _cell)


def _record(golden: AnyGolden) -> Fields:
    fields = golden.model_dump(mode="json")
    names = _SINGLE
    if isinstance(golden, ConversationalGolden):
        names, fields["user_description"] = _CONVERSATIONAL, golden.user_description
    for holder in [fields, *fields.get("turns", [])] if names is _CONVERSATIONAL else [fields]:
        if chunks := holder.get("retrieval_context"):
            holder["retrieval_context"] = [_with_source(chunk) for chunk in chunks]
    # So that a result there can be traced to its golden here.
    traces = ["id", "evidence", "evolutions", *(golden.model_extra or {})]
    ours = {name: fields[name] for name in traces if name not in names and fields.get(name) not in (None, [])}
    fields["additional_metadata"] = ours | (golden.additional_metadata or {}) or None
    return {name: fields.get(name) for name in names}


def _with_source(chunk: Any) -> str:
    return chunk if isinstance(chunk, str) else f"deepeval_source={chunk['source']},deepeval_context={chunk['context']}"


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else "" if value == [] else json.dumps(value, ensure_ascii=False)
