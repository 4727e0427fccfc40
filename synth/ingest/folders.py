"""From the paths that a user gives to the files to read, in a stable order."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from synth.errors import InputError
from synth.ingest.ignored import Rules, is_ignored, rules_above, rules_in
from synth.model.document import Skipped

REPORT_SUFFIX = ".report.html"
_SYSTEM_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "synth.toml")


class File(NamedTuple):
    path: Path
    source: str


def find_files(
    paths: Sequence[Path], include: Sequence[str], exclude: Sequence[str], dataset: Path | None = None
) -> list[File | Skipped]:
    """The dataset being worked on and its report are no documents, even in the documents' folder."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    given = [Path(os.path.abspath(path)) for path in paths]
    if not given:
        return []
    try:
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    except ValueError as error:
        raise InputError("The paths must be on one drive, since sources are named from their common folder.") from error
    finder = _Finder(root, include, exclude)
    found = {entry.source: entry for path in given for entry in finder.entries(path)}
    own = [Path(os.path.abspath(path)) for path in (dataset, dataset.with_suffix(REPORT_SUFFIX))] if dataset else []
    for path in (each for each in own if each.is_relative_to(root)):
        found.pop(finder.source_of(path), None)
    return [found[source] for source in sorted(found, key=lambda source: source.split("/"))]


def _globs(patterns: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(pattern.lower().replace("\\", "/").removeprefix("./") for pattern in patterns)
    except ValueError as error:
        raise InputError(f"Invalid glob: {error}.") from error


class _Finder:
    def __init__(self, root: Path, include: Sequence[str], exclude: Sequence[str]) -> None:
        self.root = root
        self.include = _globs(include or ["*"])
        self.exclude = _globs(exclude)

    def entries(self, path: Path) -> Iterator[File | Skipped]:
        """A file named outright is read, whatever would hide it inside a folder."""
        return self._walk(path, path.resolve(), rules_above(path)) if path.is_dir() else iter([self._file(path)])

    def source_of(self, path: Path) -> str:
        """The same on every system and in every locale."""
        name = os.fsencode(path.relative_to(self.root).as_posix()).decode(errors="backslashreplace")
        return unicodedata.normalize("NFC", name)

    def _file(self, path: Path) -> File | Skipped:
        if not path.is_file():
            return Skipped(source=self.source_of(path), skipped="unsupported", message="it is not an ordinary file")
        return File(path, self.source_of(path))

    def _walk(self, folder: Path, top: Path, rules: list[Rules]) -> Iterator[File | Skipped]:
        try:
            children = sorted(folder.iterdir())
            rules = rules + rules_in(folder)
        except OSError as error:
            yield Skipped(
                source=self.source_of(folder), skipped="corrupt", message=f"it cannot be read ({error.strerror})"
            )
            return
        outputs = {journal.stem for journal in folder.glob(".synth/*.journal")}
        for path in children:
            is_folder = os.path.isdir(path)
            name = self.source_of(path).lower()
            unwanted = self.exclude.match_file(name + "/" * is_folder) or not (
                is_folder or self.include.match_file(name)
            )
            if unwanted or _is_hidden(path) or path.name in outputs or is_ignored(path, rules, is_folder=is_folder):
                continue
            if path.is_symlink():
                # A link inside the folder is not followed either: its target is read, or hidden, under its own name.
                leaves = not Path(os.path.realpath(path)).is_relative_to(top)
                message = "it is a link that leaves the folder" if leaves else "it is a link; its target stands for it"
                yield Skipped(source=self.source_of(path), skipped="unsupported", message=message)
            else:
                yield from self._walk(path, top, rules) if is_folder else [self._file(path)]


def _is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_LITTER
