"""Run the user's own git."""

import getpass
import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from synth.errors import InputError

# Set inside a git hook, where they would point every command at the user's own repo.
_OWN_REPO = re.compile("GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|QUARANTINE_PATH)")


class GitError(InputError):
    pass


def without_secrets(text: str) -> str:
    return re.sub(r"(?i)(?<=://)(?:(?<=http://)|(?<=https://)|(?=[^/@\s:]*:))[^/\s]*@", "", text)


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _OWN_REPO.fullmatch(name)}


def git(*args: str, data: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    try:
        done = subprocess.run(["git", *args], input=data, capture_output=True, env={**environment(), **(env or {})})
    except FileNotFoundError as error:
        raise GitError("This needs git, which is not on the PATH. Install it.") from error
    if done.returncode:
        lines = (line.strip() for line in done.stderr.decode(errors="replace").splitlines())
        said = " ".join(line for line in lines if not line.startswith("hint:"))
        raise GitError(f"git says: {without_secrets(said)[:600]}")
    return done.stdout


def ask(*args: str, env: Mapping[str, str] | None = None) -> str:
    """The answer, or an empty text where git has none."""
    with suppress(GitError):
        return os.fsdecode(git(*args, env=env)).strip()
    return ""


def reviewer(dataset: Path) -> str:
    name = ask("-C", str(dataset.resolve().parent), "config", "user.name") or ask("config", "user.name")
    with suppress(KeyError, OSError):  # an account with no name, as in some containers
        name = name or getpass.getuser()
    return name.encode(errors="surrogateescape").decode(errors="replace") or "unknown"
