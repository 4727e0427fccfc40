"""Bring a reviewed sheet back, cell by cell, against each row as it was exported."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from synth.dataset.content import SHEETS, format_of
from synth.dataset.files import check_exists, read_bytes
from synth.dataset.formats import cells, sheet
from synth.dataset.formats.cells import EXACT, NOTE, QUOTES, STAMP, STATUS, Row, mark
from synth.dataset.identity import ids_of, new_id
from synth.dataset.spellings import Spelling, golden_from
from synth.dataset.verdicts import edited, judged, with_review
from synth.errors import InputError
from synth.ingest.records import Record
from synth.model.golden import AnyGolden, Status

_NOT_IMPORTED = ("id", "format", "review", "evidence", QUOTES, STAMP)


def read_sheet(path: Path) -> list[Record]:
    check_exists(path)
    if format_of(path) not in SHEETS:
        raise InputError(f"--import takes a .csv or .xlsx sheet, and {path} is not one. Make one with synth convert.")
    return sheet.read(path, read_bytes(path), Spelling({"id": "id"})).rows


def has_work_to_import(path: Path, goldens: Sequence[AnyGolden]) -> bool:
    """Whether it is an exported sheet with edits that these goldens lack."""
    try:
        rows = [row for row in read_sheet(path) if STAMP in row.fields and cells.is_edited(row.fields)]
    except InputError:  # not a sheet of goldens
        return False
    found = Import(dict(zip(ids_of(goldens), goldens, strict=True)), "")
    try:
        found.take(rows)
    except InputError:  # the import will name the row to put right
        return True
    return bool(found.updates or found.conflicts)


@dataclass
class Import:
    goldens: Mapping[str, AnyGolden]
    by: str
    updates: dict[str, AnyGolden] = field(default_factory=dict)
    conflicts: dict[str, str] = field(default_factory=dict)
    """By id. Such a row is left out whole."""
    retyped: list[str] = field(default_factory=list)
    """A line for each cell that was not taken as an edit, since a person may have meant it."""

    def take(self, rows: list[Record]) -> None:
        asked = {mark("", golden.question): key for key, golden in self.goldens.items()}
        places: dict[str, str] = {}
        for place, row, *_ in rows:
            stamped_id, *marks = cells.read_stamp(row.get(STAMP, ""))
            question = row.get("input") or row.get("scenario") or ""
            key = row.get("id") or stamped_id or asked.get(mark("", question)) or new_id(question, self.goldens)
            if places.setdefault(key, place) != place:
                raise InputError(
                    f"{place}: it is the same golden as {places[key]}. For a new one, empty its id and {STAMP} cells."
                )
            if golden := self.goldens.get(key):
                self._merge(key, golden, row, set(marks), place)
            elif key == stamped_id or (row.get("id") and (mark("id", key) in marks or not question)):
                self.conflicts[key] = f"{place}: the dataset has no golden with this id."
            else:
                self._add(key, row, place)

    def _add(self, key: str, row: Row, place: str) -> None:
        given = {name: cell for name, cell in row.items() if name not in _NOT_IMPORTED}
        golden = _parsed(given, place).model_copy(update={"id": key})
        status = golden.review.status
        self.updates[key] = judged(with_review(golden, status="pending"), status, self.by)

    def _merge(self, key: str, golden: AnyGolden, row: Row, marks: set[str], place: str) -> None:
        now = cells.row_of(golden)
        if row.get(STATUS):
            row = row | {STATUS: cells.verdict(row[STATUS], place)}
        edits = {
            name: cell
            for name, cell in row.items()
            if name not in _NOT_IMPORTED
            and not name.startswith(EXACT)
            and _is_edit(name, cell, now.get(name, ""), marks)
        }
        for name in [name for name, cell in edits.items() if _is_retyped(cell, now.get(name, ""))]:
            self.retyped.append(f"{place}: its {name} stays {now[name]}, since {edits.pop(name)} looks retyped.")
        if not edits:
            return
        if clash := _clash(golden, now, edits, marks):
            self.conflicts[key] = f"{place}: {clash}."
            return
        new = golden
        if text_edits := {name: cell for name, cell in edits.items() if name not in (STATUS, NOTE)}:
            if not text_edits.get(golden.QUESTION, golden.question):
                raise InputError(
                    f"{place}: its {golden.QUESTION} is empty. To drop a golden, set its status to rejected."
                )
            if type(wanted := _parsed(now | text_edits, place)) is not type(golden):
                raise InputError(f"{place}: a conversation has a scenario and no input. Empty one of the two cells.")
            values = dict(wanted)
            new = edited(golden, {name: values.get(name) for name in text_edits}, self.by)
        if STATUS in edits or NOTE in edits:
            try:
                new = judged(new, cast(Status, edits.get(STATUS, new.standing)), self.by, edits.get(NOTE))
            except InputError as error:
                self.conflicts[key] = f"{place}: {error}"
                return
        if new is not golden:
            self.updates[key] = new


def _parsed(row: Row, place: str) -> AnyGolden:
    return golden_from(cells.fields_of(row, place, ours=True), place, lambda _: None)


def _is_edit(name: str, cell: str, current: str, marks: set[str]) -> bool:
    if not cell:
        return name != STATUS and bool(current) and mark(name, current) in marks
    return mark(name, cell) not in {*marks, mark(name, current)}


def _is_retyped(cell: str, current: str) -> bool:
    """A spreadsheet that opens a CSV file saves 0420 as 420, 3.10 as 3.1, true as TRUE, and rounds long numbers."""
    if cell in ("TRUE", "FALSE"):
        return cell == current.upper()
    try:
        new, old = float(cell), float(current)
    except ValueError:
        return False
    if "E+" in cell:
        return math.isclose(new, old, rel_tol=0.005)  # as few as three digits are kept
    return new == old and len(cell) < len(current)


def _clash(golden: AnyGolden, now: Row, edits: Row, marks: set[str]) -> str | None:
    if not marks:
        overwritten = [name for name in edits if name in now and now[name] != "pending"]
        if overwritten and golden.review.at:
            return f"its {overwritten[0]} differs from what was reviewed, and it has no {STAMP} to tell which is newer"
        return None
    changed = {name for name, cell in now.items() if mark(name, cell) not in marks}
    if both := [name for name in edits if name in changed]:
        return f"its {both[0]} was changed both in the sheet and in the dataset"
    if edits.get(STATUS) == "approved" and (unseen := changed & {golden.QUESTION, golden.ANSWER, QUOTES, "turns"}):
        return f"it is approved in the sheet, but its {min(unseen)} has changed in the dataset since"
    if (
        STATUS in changed
        and golden.approved
        and edits.keys() & {golden.QUESTION, golden.ANSWER}
        and STATUS not in edits
    ):
        return "it is edited in the sheet, but was approved in the dataset since"
    return None
