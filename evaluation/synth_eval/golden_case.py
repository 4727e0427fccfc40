"""A dataset's row as a test case."""

from pathlib import Path

from pydantic import ValidationError

from synth.errors import InputError
from synth.model.golden import AnyGolden, Golden
from synth_eval.test_case import Case, ConversationalTestCase, LLMTestCase


def case_of(golden: AnyGolden, key: str | None, file: Path) -> Case:
    name = key or repr(golden.question[:40])
    try:
        if isinstance(golden, Golden):
            return LLMTestCase.from_golden(golden, id=key)
        if not golden.turns:
            raise InputError(f"{file}: the conversation {name} has no turns. Add the dialogue to score under that key.")
        return ConversationalTestCase.from_golden(golden, id=key)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}, row {name}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
