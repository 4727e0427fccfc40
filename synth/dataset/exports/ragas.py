"""For Ragas's `Testset.from_jsonl` and `EvaluationDataset.from_jsonl`. In its CSV, lists are Python literals."""

from collections.abc import Sequence
from pathlib import Path

from synth.dataset.exports.records import Fields, check_extension, single_turn, write_records
from synth.dataset.spellings import Notice
from synth.model.golden import AnyGolden, Golden


def export(goldens: Sequence[AnyGolden], path: Path, notice: Notice) -> int:
    check_extension(path, "Ragas", ".jsonl", ".json", ".csv")
    return write_records(path, [_record(golden) for golden in single_turn(goldens, "Ragas", notice)], notice)


def _record(golden: Golden) -> Fields:
    metadata = golden.additional_metadata or {}
    retrieved = golden.retrieval_context
    fields = {
        "user_input": golden.input,
        "retrieved_contexts": retrieved and [each if isinstance(each, str) else each.context for each in retrieved],
        "reference_contexts": golden.context,
        "response": golden.actual_output,
        "reference": golden.expected_output,
        **{name: metadata.get(name) for name in ("persona_name", "query_style", "query_length")},
        "synthesizer_name": metadata.get("synthesizer_name") or f"synth_{golden.kind}",
    }
    return {name: value for name, value in fields.items() if value is not None}
