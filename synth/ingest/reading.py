"""Read many files: each within its limits, once, and not again while it is unchanged."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, Sequence
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from synth.ingest import limits
from synth.ingest.folders import File
from synth.ingest.readers import BINARY_READERS, READERS, parse
from synth.ingest.workers import Workers, worker_count
from synth.llm.cache import Cache, cache_key
from synth.model.document import Document, Skipped
from synth.sync import cancel_all

# Below this, text is parsed faster than it could be handed to another process.
LIGHT_BYTES = 200_000

_RESULT: TypeAdapter[Document | Skipped] = TypeAdapter(Document | Skipped)


async def read_files(entries: Sequence[File | Skipped], parsed: Cache | None) -> AsyncGenerator[Document | Skipped]:
    """In the order given. Of documents with the same text, the first is kept."""
    heavy = [entry for entry in entries if isinstance(entry, File) and _is_heavy(entry)]
    turns = asyncio.Semaphore(worker_count() if heavy else 1)
    first_with: dict[bytes, str] = {}
    with Workers() as workers:

        async def in_turn(file: File) -> Document | Skipped:
            async with turns:
                return await _read(file, parsed, workers)

        started = {file.source: asyncio.create_task(in_turn(file)) for file in heavy}
        try:
            for entry in entries:
                await asyncio.sleep(0)  # lets workers be fed, and Ctrl-C be heard
                result: Document | Skipped
                if isinstance(entry, Skipped):
                    result = entry
                else:
                    result = await (
                        started.pop(entry.source) if entry.source in started else _read(entry, parsed, None)
                    )
                if isinstance(result, Document):
                    words = hashlib.sha256(b"".join(result.text.encode().split())).digest()
                    if (first := first_with.setdefault(words, result.source)) != result.source:
                        result = Skipped(source=result.source, skipped="duplicate", message=f"it is a copy of {first}")
                yield result
        finally:
            await cancel_all(started.values())


def _is_heavy(file: File) -> bool:
    reader = READERS.get(file.path.suffix.lower())
    return reader in BINARY_READERS or (reader not in (None, "text") and file.path.stat().st_size > LIGHT_BYTES)


async def _read(file: File, parsed: Cache | None, workers: Workers | None) -> Document | Skipped:
    reader = READERS.get(file.path.suffix.lower())
    if reader is None:
        kind = f"{file.path.suffix.lower()} files" if file.path.suffix else "files with no extension"
        return Skipped(source=file.source, skipped="unsupported", message=f"{kind} are not read")
    limit = limits.FILE_BYTES if reader in BINARY_READERS else limits.TEXT_FILE_BYTES
    try:
        if (size := file.path.stat().st_size) > limit:
            message = f"it is {limits.megabytes(size)}, and the limit is {limits.megabytes(limit)}"
            return Skipped(source=file.source, skipped="too-large", message=message)
        data = file.path.read_bytes()
    except OSError as error:
        return Skipped(source=file.source, skipped="corrupt", message=f"it cannot be read ({error.strerror})")
    # Plain text is read faster than it could be looked up.
    key = cache_key(_reader_version(), reader, hashlib.sha256(data).hexdigest()) if parsed and reader != "text" else ""
    if parsed and key and (known := parsed.get(key)):
        return _RESULT.validate_json(known).model_copy(update={"source": file.source})
    result = await workers.parse(reader, data, file.source) if workers else parse(reader, data, file.source)
    # A crash or a timeout may be the machine's fault, so those files get another chance.
    if parsed and key and (isinstance(result, Document) or result.skipped in ("no-text", "encrypted")):
        parsed.put(key, result.model_dump_json())
    return result


@cache
def _reader_version() -> str:
    """Any change to the readers' code retires what they cached."""
    here = Path(__file__).parent
    code = [here / "builder.py", *sorted((here / "readers").rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()
