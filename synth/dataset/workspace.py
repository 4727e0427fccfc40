"""The `.synth` folder, which holds the cache and the journals and ignores itself in git."""

from pathlib import Path


def workspace(parent: Path) -> Path:
    folder = parent / ".synth"
    folder.mkdir(parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not (ignore.exists() and ignore.stat().st_size):  # a kill or a full disk can leave it empty
        ignore.write_bytes(b"*\n")
    return folder
