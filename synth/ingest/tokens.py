"""Count tokens: estimated by default, so that nothing is downloaded and chunks are alike everywhere."""

import base64
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from synth.errors import InputError

if TYPE_CHECKING:
    from tiktoken import Encoding

BYTES_PER_TOKEN = 4
DOWNLOAD_SECONDS = 60

# A vocabulary file does not say how text is split before merging; this splits as recent encodings do.
_PIECES = (
    r"(?i:'(?:[sdmt]|ll|ve|re))|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def token_counter(encoding: str | None) -> Callable[[str], float]:
    if encoding is None:
        return lambda text: len(text.encode()) / BYTES_PER_TOKEN
    loaded = _from_file(Path(encoding)) if Path(encoding).is_file() else _from_name(encoding)
    return lambda text: len(loaded.encode_ordinary(text))


def _from_file(file: Path) -> "Encoding":
    import tiktoken

    try:
        rows = (row.split() for row in file.read_bytes().splitlines() if row)
        ranks = {base64.b64decode(token): int(rank) for token, rank in rows}
    except ValueError:
        ranks = {}
    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise InputError(f"{file} is not a tiktoken vocabulary: each line must hold a base64 token and its rank.")
    return tiktoken.Encoding(file.stem, pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


def _from_name(name: str) -> "Encoding":
    import tiktoken

    if name not in (known := tiktoken.list_encoding_names()):
        raise InputError(f"The encoding '{name}' is neither a file nor one of {', '.join(known)}.")
    loading: Future[Encoding] = Future()

    def load() -> None:
        try:
            loading.set_result(tiktoken.get_encoding(name))
        except (OSError, ValueError) as error:
            loading.set_exception(error)

    # tiktoken downloads the vocabulary with no timeout of its own.
    Thread(target=load, daemon=True).start()
    try:
        return loading.result(DOWNLOAD_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download the encoding '{name}'. Give the path of its vocabulary file, or set TIKTOKEN_CACHE_DIR."
        ) from error
