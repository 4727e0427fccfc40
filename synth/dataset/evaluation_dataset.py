"""A dataset in Python, under DeepEval's names."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from synth.dataset.files import check_exists, load_goldens, path_in, save_goldens
from synth.dataset.spellings import KNOWN, Spelling
from synth.dataset.splitting import split_by_document
from synth.errors import InputError
from synth.model.golden import AnyGolden, ConversationalGolden, Golden

StrPath = str | os.PathLike[str]

_ONLY_IN_CASES = ("user_description", "chatbot_role", "tags", "flaky", "unanswerable", "completion_time")


class EvaluationDataset:
    """`goldens`, iteration and `len` leave out the rejected and the stale. `all_goldens`, which is saved, has them."""

    def __init__(self, goldens: Iterable[AnyGolden] = (), *, test_cases: Iterable[Any] = ()) -> None:
        self._counted: list[AnyGolden] = []
        self._aside: list[tuple[int, AnyGolden]] = []  # with their places among all
        self.test_cases = list(test_cases)
        self.goldens = list(goldens)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """From any format, by its extension, as written by Synth, DeepEval or Ragas."""
        dataset = cls()
        dataset.add_goldens_from_file(path)
        return dataset

    @property
    def goldens(self) -> list[AnyGolden]:
        """The list itself, since DeepEval's users change it in place."""
        if not all(golden.counts for golden in self._counted) or any(golden.counts for _, golden in self._aside):
            every = self.all_goldens
            self._aside = [(place, golden) for place, golden in enumerate(every) if not golden.counts]
            self._counted[:] = [golden for golden in every if golden.counts]
        return self._counted

    @goldens.setter
    def goldens(self, goldens: Iterable[AnyGolden]) -> None:
        given, self._counted = list(goldens), []
        for golden in given:
            self.add_golden(golden)

    @property
    def all_goldens(self) -> list[AnyGolden]:
        """A copy, in the order in which they were added."""
        every = list(self._counted)
        for place, golden in self._aside:
            every.insert(place, golden)
        return every

    def __iter__(self) -> Iterator[AnyGolden]:
        return iter(self.goldens)

    def __len__(self) -> int:
        return len(self.goldens)

    def __repr__(self) -> str:
        return f"EvaluationDataset({len(self)} goldens, {len(self.test_cases)} test cases)"

    def add_golden(self, golden: AnyGolden) -> None:
        if not isinstance(golden, Golden | ConversationalGolden):
            raise InputError(f"A golden must be Synth's Golden or ConversationalGolden, not {type(golden).__name__}.")
        self._counted.append(golden)

    def add_test_case(self, test_case: Any) -> None:
        self.test_cases.append(test_case)

    def add_goldens_from_file(self, file_path: StrPath, **names: str | None) -> None:
        """`names` are DeepEval's, as in `input_key_name="query"` or `context_col_delimiter=";"`."""
        self._counted += _load(file_path, names)

    add_goldens_from_json_file = add_goldens_from_jsonl_file = add_goldens_from_csv_file = add_goldens_from_file

    def add_test_cases_from_file(self, file_path: StrPath, **names: str | None) -> None:
        """The rows stay goldens, which the evaluator scores as they stand."""
        self.test_cases += [golden for golden in _load(file_path, names) if golden.counts]

    add_test_cases_from_json_file = add_test_cases_from_csv_file = add_test_cases_from_file

    def approved(self) -> Self:
        """The goldens that were approved as they now read."""
        return type(self)(golden for golden in self.all_goldens if golden.approved)

    def split(self, test_size: float = 0.2, *, seed: int = 0) -> tuple[Self, Self]:
        """A development set and a test set that share no document."""
        development, test = split_by_document(self.goldens, test_size, seed)
        return type(self)(development), type(self)(test)

    def save(self, path: StrPath) -> None:
        save_goldens(Path(path), self.all_goldens)

    def save_as(
        self, file_type: str, directory: StrPath, file_name: str | None = None, include_test_cases: bool = False
    ) -> str:
        """Returns the file's path. Without a name, it is named for the time."""
        goldens = self.all_goldens + [_as_golden(case) for case in self.test_cases if include_test_cases]
        path = path_in(Path(directory), file_name and file_name.removesuffix(f".{file_type}"), file_type)
        save_goldens(path, goldens)
        return str(path)


def _load(file_path: StrPath, names: dict[str, str | None]) -> list[AnyGolden]:
    path = Path(file_path)
    check_exists(path)
    return load_goldens(path, spelling=_spelling(names))


def _spelling(names: dict[str, str | None]) -> Spelling:
    keys, delimiters = {}, {}
    for argument, value in names.items():
        match = re.fullmatch(r"(\w+?)_(?:(?:key|col)_name|(?:col_)?(delimiter))|encoding_type", argument)
        if not match or (match[1] and match[1] not in KNOWN):
            raise TypeError(f"unexpected keyword argument '{argument}'")
        if value and match[2]:
            delimiters[match[1]] = value
        elif value and match[1]:
            keys[value] = match[1]
    return Spelling(keys, delimiters)


def _as_golden(case: Any) -> AnyGolden:
    if isinstance(case, AnyGolden):
        return case
    shape = ConversationalGolden if getattr(case, "turns", None) else Golden
    fields = {name: getattr(case, name, None) for name in shape.model_fields}
    fields |= {name: value for name in _ONLY_IN_CASES if (value := getattr(case, name, None)) is not False}
    fields["evidence"] = [
        {"source": "", "quote": each} if isinstance(each, str) else each for each in fields["evidence"] or ()
    ]
    fields["additional_metadata"] = getattr(case, "metadata", None) or fields["additional_metadata"]
    return shape.model_validate(fields)
