"""An environment of its own for each peer, so that neither is among our dependencies."""

import subprocess
import sys
import venv
from pathlib import Path

PACKAGES = {
    "DeepEval": "deepeval==4.3.1 chromadb langchain langchain-community langchain-text-splitters "
    "pypdf docx2txt tiktoken",
    "Ragas": "ragas==0.4.3 langchain-community==0.4.1 rapidfuzz",
}


def python_of(peer: str, folder: Path) -> Path:
    """The peer's interpreter. Its environment is built in the folder, unless a finished one is there."""
    home = folder / peer.lower()
    python, receipt = home / "bin" / "python", home / "installed.txt"
    if not receipt.exists() or receipt.read_text(encoding="utf-8") != PACKAGES[peer]:
        print(f"Installing {peer} in {home}.", file=sys.stderr)
        venv.create(home, clear=True, with_pip=True)
        # Bytecode is left to the warm-up run, which needs little of it.
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *PACKAGES[peer].split()], check=True)
        receipt.write_text(PACKAGES[peer], encoding="utf-8")
    return python
