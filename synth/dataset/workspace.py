"""The `.synth` folder, which holds the cache and the journals and ignores itself in git."""

from pathlib import Path


def workspace(parent: Path) -> Path:
    folder = parent / ".synth"
    folder.mkdir(parents=True, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists():
        ignore.write_bytes(b"*\n")
    return folder
