"""Load and save a dataset, and add to one without touching what is there."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from synth.dataset.changes import Changes, write_lock
from synth.dataset.content import Content, check_size, format_of
from synth.dataset.identity import by_id
from synth.dataset.spellings import AS_USUAL, Notice, Spelling
from synth.errors import InputError
from synth.model.golden import AnyGolden
from synth.observer import log


def check_name(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the dataset.")
    format_of(path)


def check_exists(path: Path) -> None:
    check_name(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Name a dataset, or make one with synth generate.")


def read_bytes(path: Path) -> bytes:
    """A file that does not exist yet is empty."""
    check_name(path)
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def load_goldens(path: Path, notice: Notice = log.warning, spelling: Spelling = AS_USUAL) -> list[AnyGolden]:
    """With every review action so far, saved to the file or not. A file that does not exist yet holds none."""
    changes = Changes(path)
    unsaved = changes.since(0)  # before the file, since a checkpoint moves them there
    content = Content(path, read_bytes(path), notice, spelling)
    if not unsaved or not path.exists():
        return content.goldens
    goldens = by_id(content)
    changes.replay(unsaved, goldens)
    return list(goldens.values())


def save_goldens(path: Path, goldens: Sequence[AnyGolden]) -> None:
    """Replace whatever the file holds."""
    check_name(path)
    write_atomically(path, Content(path).encode(goldens))
    Changes(path).path.unlink(missing_ok=True)


def append_goldens(path: Path, goldens: Sequence[AnyGolden]) -> None:
    """Add those whose ids are new. The file is read afresh, so edits made during a run survive."""
    with write_lock(path):
        if not path.exists():
            Changes(path).path.unlink(missing_ok=True)  # they were to a dataset that has been deleted
        data = read_bytes(path)
        content = Content(path, data)
        known = {golden.id for golden in content.goldens if golden.id}
        if not (new := [golden for golden in goldens if golden.id not in known]):
            return
        if content.format == "jsonl" and b"\0" not in data[:4]:  # in UTF-8, so every byte can stay
            write_atomically(path, data + b"\n" * (data[-1:] not in (b"", b"\n")) + content.encode(new))
        else:
            write_atomically(path, content.encode([*content.goldens, *new]))


def write_atomically(path: Path, content: bytes) -> None:
    with staged(path, content) as put_in_place:
        put_in_place()


@contextmanager
def staged(path: Path, content: bytes) -> Iterator[Callable[[], object]]:
    """Write beside the file, and give the quick step that replaces it."""
    target = path.resolve()  # through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        yield lambda: temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
