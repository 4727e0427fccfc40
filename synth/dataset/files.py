"""Load and save a dataset, and add to one without touching what is there."""

import itertools
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from synth.dataset.changes import Changes, write_lock
from synth.dataset.content import Content, check_size, format_of
from synth.dataset.spellings import AS_USUAL, Notice, Spelling
from synth.errors import InputError
from synth.model.golden import AnyGolden
from synth.observer import log

BLOCK_BYTES = 4_000_000

Stamp = tuple[int, int, int]
"""Tells whether a file has changed since it was written."""


def check_name(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the dataset.")
    format_of(path)


def check_exists(path: Path) -> None:
    check_name(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Name a dataset, or make one with synth generate.")


def path_in(folder: Path, name: str | None, extension: str) -> Path:
    """Without a name, a new file named for the time. Two sets are often saved within one second."""
    if name:
        return folder / f"{name}.{extension}"
    now = time.strftime("%Y%m%d_%H%M%S")
    paths = (folder / f"{now}{f'_{number}' * (number > 1)}.{extension}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def read_bytes(path: Path) -> bytes:
    """A file that does not exist yet is empty."""
    check_name(path)
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def content_to_change(path: Path, data: bytes, notice: Notice = lambda _: None) -> Content:
    content = Content(path, data, notice)
    _spare(path, content.other_sheets)
    return content


def spare_other_sheets(path: Path) -> None:
    if format_of(path) == "xlsx" and path.exists():
        from synth.dataset.formats import sheet

        _spare(path, sheet.beside_the_goldens(read_bytes(path)))


def _spare(path: Path, other_sheets: list[str]) -> None:
    if other_sheets:
        raise InputError(
            f"Changing {path} would lose its other sheets ({', '.join(other_sheets)}). "
            f"Work on a copy: synth convert {path} {path.with_suffix('.jsonl')}"
        )


def load_goldens(path: Path, notice: Notice = log.warning, spelling: Spelling = AS_USUAL) -> list[AnyGolden]:
    """With every review action so far, saved to the file or not. A file that does not exist yet holds none."""
    if Changes(path).size() and path.exists():
        return list(goldens_by_id(path, notice).values())
    return Content(path, read_bytes(path), notice, spelling).goldens


def each_golden(path: Path, notice: Notice = log.warning) -> Iterator[AnyGolden]:
    """As `load_goldens`, but JSON Lines is read a block at a time, so that little is held however long the file."""
    if _is_utf8_lines(path) and not Changes(path).size():
        return _block_by_block(path, notice)
    return iter(load_goldens(path, notice))


def _is_utf8_lines(path: Path) -> bool:
    if format_of(path) != "jsonl" or not path.is_file():
        return False
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        return b"\0" not in file.read(4)


def _block_by_block(path: Path, notice: Notice) -> Iterator[AnyGolden]:
    lines_before = 0
    with path.open("rb") as file:
        while lines := file.readlines(BLOCK_BYTES):
            try:
                # Empty lines stand in for those before, so that a notice names the right one.
                yield from Content(path, b"\n" * lines_before + b"".join(lines), notice).goldens
            except InputError:
                Content(path, read_bytes(path))  # raises it again, with its place in the whole file
                raise
            lines_before += len(lines)


def goldens_by_id(path: Path, notice: Notice) -> dict[str, AnyGolden]:
    """As `load_goldens`, of a file that must exist, and with an id for each."""
    check_exists(path)
    changes = Changes(path)
    unsaved = changes.since(0)  # before the file, since a checkpoint moves them there
    goldens = Content(path, read_bytes(path), notice).by_id()
    changes.replay(unsaved, goldens)
    return goldens


def save_goldens(path: Path, goldens: Sequence[AnyGolden]) -> None:
    """Replace whatever the file holds."""
    check_name(path)
    spare_other_sheets(path)
    write_atomically(path, Content(path).encode(goldens))
    Changes(path).path.unlink(missing_ok=True)


def append_goldens(path: Path, goldens: Sequence[AnyGolden], last: Stamp | None = None) -> Stamp | None:
    """Add those whose ids are new. The file is read afresh, so edits made during a run survive.

    `last` is what the call before gave, for a caller that has only new ids since. It spares parsing an unchanged file.
    """
    with write_lock(path):
        if not path.exists():
            Changes(path).path.unlink(missing_ok=True)  # they were to a dataset that has been deleted
        if _is_utf8_lines(path):  # so every byte can stay
            if new := _new(goldens, () if last == _stamp(path) else _block_by_block(path, lambda _: None)):
                write_atomically(path, _extended(path, Content(path).encode(new)), "adding")
        else:
            content = content_to_change(path, read_bytes(path))
            if new := _new(goldens, content.goldens):
                write_atomically(path, content.encode([*content.goldens, *new]), "adding")
        return _stamp(path) if path.exists() else None


def _new(goldens: Sequence[AnyGolden], held: Iterable[AnyGolden]) -> list[AnyGolden]:
    known = {golden.id for golden in held if golden.id}
    return [golden for golden in goldens if golden.id not in known]


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _extended(path: Path, lines: bytes) -> Iterator[bytes]:
    ending = b"\n"
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            ending = block[-1:]
            yield block
    yield b"\n" * (ending != b"\n") + lines


def write_atomically(path: Path, content: bytes | Iterable[bytes], lock: str = "") -> None:
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced by a file
        path.write_bytes(content if isinstance(content, bytes) else b"".join(content))
        return
    with staged(path, content, lock) as put_in_place:
        put_in_place()


@contextmanager
def staged(path: Path, content: bytes | Iterable[bytes], lock: str = "") -> Iterator[Callable[[], object]]:
    """Write beside the file, and give the quick step that replaces it.

    Writers that take turns under a `lock` share one temporary name, so what a killed one leaves is used up by the next.
    """
    target = path.resolve()  # through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{lock or secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        yield lambda: temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
