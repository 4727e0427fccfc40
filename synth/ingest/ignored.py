"""Which files git would ignore. It works without git, and in a folder that is not a repository."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec


class Rules(NamedTuple):
    base: Path
    spec: GitIgnoreSpec

    def verdict(self, path: Path, *, is_folder: bool) -> bool | None:
        return self.spec.check_file(path.relative_to(self.base).as_posix() + "/" * is_folder).include


def rules_in(folder: Path) -> list[Rules]:
    return [Rules(folder, GitIgnoreSpec.from_lines(lines))] if (lines := _lines(folder / ".gitignore")) else []


def rules_above(folder: Path) -> list[Rules]:
    """Those of the repository around the folder, less any that ignore the folder itself: the user named it."""
    repository = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    if repository is None:
        return []
    files = [(repository, _global_file()), (repository, repository / ".git" / "info" / "exclude")]
    files += [
        (parent, parent / ".gitignore") for parent in reversed(folder.parents) if parent.is_relative_to(repository)
    ]
    return [Rules(base, GitIgnoreSpec.from_lines(_sparing(folder, base, _lines(file)))) for base, file in files]


def is_ignored(path: Path, rules: list[Rules], *, is_folder: bool) -> bool:
    verdicts = (each.verdict(path, is_folder=is_folder) for each in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _sparing(folder: Path, base: Path, lines: list[str]) -> Iterator[str]:
    for line in lines:
        if folder == base or not Rules(base, GitIgnoreSpec.from_lines([line])).verdict(folder, is_folder=True):
            yield line


def _lines(file: Path) -> list[str]:
    """Its patterns, without those that git would pass over as invalid."""
    patterns = []
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
        for line in file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
            with suppress(ValueError):
                GitIgnoreSpec.from_lines([line])
                patterns.append(line)
    return patterns


def _global_file() -> Path:
    if git := shutil.which("git"):
        command = [git, "config", "--global", "--path", "core.excludesFile"]
        if named := subprocess.run(command, capture_output=True, check=False).stdout.strip():
            return Path(os.fsdecode(named))
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")) / "git" / "ignore"
