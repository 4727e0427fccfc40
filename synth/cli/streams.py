"""Output that neither a narrow locale nor a reader that leaves early can stop."""

import errno
import io
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """After `| head` has gone, a command still saves its work and exits with its own code."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
                raise
            return len(data)


def steady(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=True)
