"""A file that a command writes may replace an earlier one of its kind, and nothing else."""

import re
from pathlib import Path

from synth.errors import InputError

OPENING_BYTES = 4096
PAGE = " · Synth</title>"


def check_output(flag: str, path: Path, opening: str) -> None:
    """`opening` is a pattern that every file of this kind has near its start."""
    if not next(folder for folder in path.absolute().parents if folder.exists()).is_dir():
        raise InputError(f"{flag} cannot write {path}, since {path.parent} is not a folder. Name another file.")
    if path.is_file():
        with path.open("rb") as file:
            held = file.read(OPENING_BYTES).decode(errors="replace")
        if held.strip() and not re.search(opening, held):
            raise InputError(
                f"{flag} would overwrite {path}, which is not an earlier output of it. Name another file, or delete it."
            )
