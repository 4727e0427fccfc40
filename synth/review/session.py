"""What the page's requests do to the dataset."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, get_args

from synth.dataset.identity import new_id
from synth.dataset.verdicts import edited, judged
from synth.dataset.working_file import WorkingFile
from synth.errors import InputError
from synth.model.golden import AnyGolden, Golden, Status
from synth.review.requests import Addition, Edit, Lookup, Query, Undo, Verdict
from synth.review.rows import Row, Rows
from synth.review.view import golden_view

if TYPE_CHECKING:
    from synth.review.documents import Documents

Reply = dict[str, Any]
Versions = Mapping[str, AnyGolden | None]


class OutOfDateError(InputError):
    """The reviewer acted on a golden that has changed since they saw it."""


class Session:
    def __init__(self, file: WorkingFile, by: str, documents: "Documents | None") -> None:
        self.file = file
        self._by = by
        self._documents = documents
        self._rows = Rows()
        self._goldens: Mapping[str, AnyGolden] = {}
        self._followed = -1
        self._done: list[tuple[Versions, Versions]] = []
        """Each action's goldens, before and after."""

    def overview(self) -> Reply:
        with self._current():
            return self._progress()

    def listing(self, query: Query) -> Reply:
        with self._current():
            goldens = [row.golden for row in self._rows.by_id.values()]
            return self._progress() | {
                "rows": [row.brief() for row in self._rows.matching(query)],
                "file": self.file.path.name,
                "reviewer": self._by,
                "kinds": sorted({golden.kind for golden in goldens}),
                "sources": sorted({source for golden in goldens for source in golden.sources}),
                "documents": self._documents and self._documents.names(),
            }

    def golden(self, lookup: Lookup) -> Reply:
        with self._current():
            return golden_view(self._row(lookup.id))

    def today(self, lookup: Lookup) -> Reply:
        with self._current() as goldens:
            golden = self._row(lookup.id).golden
            sources = set(golden.sources)
            neighbours = [other for other in goldens.values() if other.source_file in sources]
        return self._documents.today(golden, [golden, *neighbours]) if self._documents else {}

    def judge(self, verdict: Verdict) -> Reply:
        """In bulk, what has changed meanwhile is passed over, and so is a stale golden, which must be read."""
        with self._current():
            if verdict.bulk:
                rows = [
                    row
                    for key, version in verdict.versions.items()
                    if (row := self._rows.by_id.get(key)) and row.version == version
                    if verdict.status != "approved" or not (row.status == "stale" or row.golden.review.drift)
                ]
            else:
                rows = [self._row(key, version) for key, version in verdict.versions.items()]
            new = {row.key: judged(row.golden, verdict.status, self._by, verdict.note) for row in rows}
            return self._do(new) | {"passed_over": len(verdict.versions) - len(rows)}

    def edit(self, edit: Edit) -> Reply:
        with self._current():
            golden = self._row(edit.id, edit.version).golden
            typed = {golden.QUESTION: (edit.question, golden.question), golden.ANSWER: (edit.answer, golden.answer)}
            fields = {
                name: new.strip() or ("" if name == golden.QUESTION else None)
                for name, (new, old) in typed.items()
                if new.strip() != (old or "").replace("\r\n", "\n").strip()  # a text box changes line ends
            }
            golden = edited(golden, fields, self._by)
            return self._do({edit.id: judged(golden, "approved", self._by) if edit.approve else golden})

    def add(self, addition: Addition) -> Reply:
        """It is approved, since its reviewer wrote it."""
        if not (question := addition.question.strip()):
            raise InputError("Write a question.")
        golden = Golden(input=question, expected_output=addition.answer.strip() or None)
        golden.source_file = addition.source.strip() or None
        if addition.quote.strip() and self._documents:
            evidence, context = self._documents.cite(addition.source.strip(), addition.quote)
            golden.evidence, golden.context = [evidence], [context]
        with self._current() as goldens:
            if twin := next(
                (key for key, other in goldens.items() if other.counts and other.question == question), None
            ):
                raise InputError(f"This question is already in the dataset, as {twin}.")
            golden.id = new_id(question, goldens)
            return self._do({golden.id: judged(golden, "approved", self._by)})

    def undo(self, undo: Undo) -> Reply:
        with self._current() as goldens:
            if not 0 <= undo.action < len(self._done):
                raise InputError("There is no such action to undo.")
            before, after = self._done[undo.action]
            if any(goldens.get(key) != golden for key, golden in after.items()):
                raise OutOfDateError("That cannot be undone, because the golden has been changed since.")
            return self._do(before)

    @contextmanager
    def _current(self) -> Iterator[Mapping[str, AnyGolden]]:
        with self.file.current() as self._goldens:
            self._follow()
            yield self._goldens

    def _follow(self) -> None:
        if self._followed != self.file.revision:
            self._rows.follow(self._goldens)
            self._followed = self.file.revision

    def _row(self, key: str, version: int | None = None) -> Row:
        if not (row := self._rows.by_id.get(key)):
            raise OutOfDateError("This golden is no longer in the file.")
        if version not in (None, row.version):
            raise OutOfDateError("This golden was changed elsewhere just now. Read it again.")
        return row

    def _do(self, wanted: Versions) -> Reply:
        after = {key: golden for key, golden in wanted.items() if golden is not self._goldens.get(key)}
        before, revision = {key: self._goldens.get(key) for key in after}, self.file.revision
        self.file.put(after)
        self._done.append((before, after))
        self._follow()
        return self._progress() | {
            "action": len(self._done) - 1 if after else None,
            "after_revision": revision,
            "rows": [self._rows.by_id[key].brief() for key, golden in wanted.items() if golden],
            "removed": [key for key, golden in wanted.items() if not golden],
        }

    def _progress(self) -> Reply:
        counts = Counter(row.status for row in self._rows.by_id.values())
        return {"revision": self.file.revision, "counts": {status: counts[status] for status in get_args(Status)}}
