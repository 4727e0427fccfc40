"""Whether a conversion may replace the file that is in its way."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from synth.dataset.content import utf8
from synth.dataset.files import load_goldens, read_bytes, spare_other_sheets, write_atomically
from synth.dataset.identity import ids_of
from synth.dataset.sheet_import import has_work_to_import
from synth.dataset.workspace import workspace
from synth.errors import InputError
from synth.model.golden import AnyGolden


def check_replaceable(target: Path, source: Path, goldens: Sequence[AnyGolden], *, exporting: bool) -> None:
    """It may if that is an earlier copy or export of `goldens`, or what a conversion here wrote and nobody changed."""
    if not target.is_file() or target.samefile(source) or not (data := read_bytes(target)).strip():
        return
    spare_other_sheets(target)
    if has_work_to_import(target, goldens):
        raise InputError(f"{target} has edits that {source} lacks. Take them with synth review --import, or delete it.")
    try:
        held = load_goldens(target, lambda _: None)
    except InputError:  # promptfoo's tests are no dataset, but each is named after its golden
        held, is_copy = [], exporting and any(utf8(golden.id or golden.question) in data for golden in goldens)
    else:
        is_copy = _is_copy(held, goldens, exporting=exporting)
    judged_at = {golden.id: golden.review.at or "" for golden in goldens}
    if later := sum((golden.review.at or "") > judged_at.get(golden.id, "") for golden in held):
        loss = f"{later:,} verdict{'s' * (later > 1)}"
    elif is_copy or (_receipt(target).exists() and _receipt(target).read_bytes() == _digest(data)):
        return
    else:
        loss = "goldens" if held else "other content"
    raise InputError(f"{target} has {loss} that {source} lacks. Name another file, or delete it.")


def note_converted(target: Path) -> None:
    if target.is_file():
        with suppress(OSError):  # the working folder need not be writable
            write_atomically(_receipt(target, workspace(Path())), _digest(target.read_bytes()))


def _receipt(target: Path, folder: Path = Path(".synth")) -> Path:
    return folder / "converted" / _digest(os.fsencode(target.resolve())).decode()


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:32].encode()


def _is_copy(held: Sequence[AnyGolden], goldens: Sequence[AnyGolden], *, exporting: bool) -> bool:
    ids = set(ids_of(goldens))
    questions = {question for golden in goldens for question in (golden.question, *golden.lineage)}
    known = [golden.id in ids if golden.id else golden.question in questions for golden in held]
    brings_evidence = not exporting and any(golden.evidence for golden in goldens)
    return all(known) and (brings_evidence or not any(golden.evidence for golden in held))
