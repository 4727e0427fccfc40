"""A golden as a row of cells that a person can read and edit, and that still holds every field exactly."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any, get_args

from synth.dataset.identity import ids_of
from synth.dataset.spellings import FIELDS, KNOWN, OTHER_NAMES, TEXT_FIELDS, from_cell, renamed
from synth.errors import InputError
from synth.ingest.records import parse_json, plain_key
from synth.model.golden import FORMAT, AnyGolden, Status

Row = dict[str, str]

STATUS, NOTE, QUOTES = "status", "note", "quotes"
EXACT = "synth_exact"
"""As JSON, the values that their cells can show only roughly. It runs on in `synth_exact_2` and so on."""
STAMP = "synth_stamp"
"""A mark for each cell as it was written, by which an import tells who changed what."""

LONGEST_CELL = 16_000  # Excel's limit is 32,767, and it counts an emoji as two
_FRONT = ["id", "input", "expected_output", "scenario", "expected_outcome", STATUS, NOTE, QUOTES, "source_file"]
_ORDER = list(dict.fromkeys([*_FRONT, *FIELDS]))
_OURS = {"review_status": STATUS, "review_note": NOTE} | {name: name for name in (STATUS, NOTE, QUOTES, STAMP)}
_REVIEW = ("by", "at", "note", "content_hash")
_EMPTY_BY_DEFAULT = ("evidence", "evolutions", "lineage", "additional_metadata")
_UNWRITABLE = "\x00-\x08\x0b-\x1f\ud800-\udfff\ufeff\ufffe\uffff"
_EXCEL_ESCAPE = "(?<=x[0-9A-Fa-f]{4})_"
_NOT_FOR_A_CELL = re.compile(f"[{_UNWRITABLE}]|{_EXCEL_ESCAPE}")
_VERDICTS: dict[str, str] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(["approve", "accept", "accepted", "ok", "yes", "y"], "approved"),
    **dict.fromkeys(["reject", "no", "n"], "rejected"),
}


def is_header(row: Sequence[str]) -> bool:
    return not {"input", "scenario", "turns", *OTHER_NAMES["input"]}.isdisjoint(map(plain_key, row))


def table(goldens: Sequence[AnyGolden]) -> list[list[str]]:
    """The header and the rows."""
    rows = [row | {STAMP: _stamp(row, key)} for row, key in zip(map(row_of, goldens), ids_of(goldens), strict=True)]
    used = dict.fromkeys([*(name for row in rows for name in row), "id", "input", "expected_output", STATUS, NOTE])
    last = [*sorted((name for name in used if name.startswith(EXACT)), key=_run_on), STAMP]
    known = [name for name in _ORDER if name in used or name == "evidence"]
    header = list(dict.fromkeys([*known, *(name for name in used if name not in last), *last]))
    return [header, *([row.get(name, "") for name in header] for row in rows)]


def row_of(golden: AnyGolden) -> Row:
    """The cells that are not empty."""
    fields = golden.model_dump(mode="json")
    unknown = {name: fields.pop(name) for name in golden.model_extra or {} if name in fields}
    review = {key: value for key, value in fields.pop("review").items() if value is not None or key not in _REVIEW}
    if golden.standing == review["status"]:
        del review["status"]
    fields |= {NOTE: review.pop("note", None), "review": review or None}
    row = {STATUS: golden.standing, QUOTES: shown(_quotes(golden))}
    if golden.format == FORMAT:
        del fields["format"]
    exact: dict[str, Any] = {}
    for name, value in fields.items():
        if value is not None and (value or name not in _EMPTY_BY_DEFAULT):
            row[name] = _cell(name, value)
            if not row[name] or row[name] != (value if isinstance(value, str) else _json(value)):
                exact[name] = value
    for name, value in unknown.items():
        if value and isinstance(value, str) and shown(value) == value and _is_free(name):
            row[name] = value
        elif value is not None:
            exact.setdefault("", {})[name] = value
    return {name: cell for name, cell in (row | _exact_cells(exact)).items() if cell}


def tidied(cells: dict[str, str]) -> Row:
    """As read from a file: under our names, and without what a spreadsheet adds unseen."""
    trimmed = {name: cell.replace("\r\n", "\n").strip() for name, cell in cells.items()}
    ours = {name: plain_key(name) for name in trimmed if plain_key(name).startswith(EXACT)}
    return renamed({_OURS.get(plain_key(name)) or ours.get(name, name): cell for name, cell in trimmed.items()})


def fields_of(row: Row, place: str, *, ours: bool) -> dict[str, Any]:
    """In a sheet that is not `ours`, a status or a note may be about something else than review."""
    cells = {name: cell for name, cell in row.items() if cell}
    pieces = [cells.pop(name) for name in sorted((name for name in cells if name.startswith(EXACT)), key=_run_on)]
    exact = parse_json("".join(pieces), f"{place}: {EXACT}") if pieces else {}
    if not isinstance(exact, dict) or not isinstance(unknown := exact.pop("", {}), dict):
        raise InputError(f"{place}: its {EXACT} cell was edited. Empty it.")
    kept = {name: value for name, value in exact.items() if _cell(name, value) == cells.get(name, "")}
    fields = {name: from_cell(name, cell, place) for name, cell in cells.items() if name not in kept} | kept
    if ours or cells.get(STATUS, "").lower() in get_args(Status):
        review = fields.get("review", {})
        if not isinstance(review, dict):
            raise InputError(f"{place}: its review cell must be a JSON object. Give a verdict under '{STATUS}'.")
        status = verdict(fields.pop(STATUS, ""), place)
        lapsed = status == "pending" and review.get("status") == "approved"
        fields["review"] = review | {"status": "approved" if lapsed else status, "note": fields.pop(NOTE, None)}
        fields = {name: value for name, value in fields.items() if name not in (QUOTES, STAMP)}
    return ({"format": FORMAT} if ours else {}) | fields | unknown


def verdict(cell: str, place: str) -> str:
    if (word := cell.lower() or "pending") not in _VERDICTS:
        raise InputError(f"{place}: '{cell[:40]}' is not a status. Use approved, rejected or pending.")
    return _VERDICTS[word]


def mark(name: str, cell: str) -> str:
    """Blind to the kind of space, which editors change."""
    return hashlib.sha256(f"{name}\0{' '.join(cell.split())}".encode(errors="replace")).hexdigest()[:8]


def shown(text: str) -> str:
    """As much of a text as any spreadsheet keeps unchanged."""
    return _NOT_FOR_A_CELL.sub("", text)[:LONGEST_CELL].strip()


def _quotes(golden: AnyGolden) -> str:
    changes = golden.review.drift.differences if golden.review.drift else []
    now = (
        f"\nThe source now says: {each.new}" if each.new else "\nThis is no longer in the source." for each in changes
    )
    return "\n".join([*(evidence.quote for evidence in golden.evidence), *now])


def _stamp(row: Row, key: str) -> str:
    """It begins with the id that a golden with none goes by."""
    return ".".join(["s" if "id" in row else shown(key), *_marks(row)])


def _marks(row: Row) -> list[str]:
    return [mark(name, cell) for name, cell in row.items() if cell and name != STAMP and not name.startswith(EXACT)]


def is_edited(row: Row) -> bool:
    """Whether it differs from its stamp."""
    return set(_marks(row)) != set(read_stamp(row[STAMP])[1:])


def read_stamp(cell: str) -> list[str]:
    """The id, or an empty text, and then the marks."""
    key, *marks = cell.split(".")
    return ["" if key == "s" else key, *marks]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, str) and (name in TEXT_FIELDS or name == NOTE):
        return shown(value)
    return _json(value)[:LONGEST_CELL].strip()


def _json(value: Any) -> str:
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(text: str) -> str:
    return _NOT_FOR_A_CELL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _exact_cells(exact: dict[str, Any]) -> Row:
    text = _json(exact) if exact else ""
    if len(text) > LONGEST_CELL:  # with no space in it, since one at a cell's edge would be trimmed
        text = _escaped(json.dumps(exact, separators=(",", ":"))).replace(" ", "\\u0020")
    pieces = enumerate((text[at : at + LONGEST_CELL] for at in range(0, len(text), LONGEST_CELL)), 1)
    return {EXACT + f"_{number}" * (number > 1): piece for number, piece in pieces}


def _run_on(name: str) -> tuple[int, str]:
    return len(name), name


def _is_free(name: str) -> bool:
    """Whether an unknown key would come back from a column of its own as it is."""
    key = plain_key(name)
    taken = key in KNOWN or key in _OURS or key.startswith(EXACT)
    return not taken and bool(re.fullmatch(r"\w+(?: \w+)*", name)) and shown(name) == name
