"""What Word, Excel and PowerPoint files share: a zip of XML parts, checked before anything is unpacked."""

import io
import re
import zipfile

from synth.ingest import limits
from synth.ingest.builder import UnreadableError

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(\w+)")
_PICTURES_AND_MEDIA = re.compile(r"/(?:media|embeddings|fonts)/(?!.*\.(?:xml|rels)$)|thumbnail\.|printerSettings", re.I)


def open_package(data: bytes) -> io.BytesIO:
    """The package with Strict Open XML's names made the usual ones, and its media emptied, unread."""
    if data.startswith(_OLE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("encrypted", "it needs a password; save a copy without one")
        raise UnreadableError("unsupported", "it is in the old binary Office format; save it again in today's")
    lean = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as package, zipfile.ZipFile(lean, "w") as copy:
        parts = [part for part in package.infolist() if not _PICTURES_AND_MEDIA.search(part.filename)]
        # zipfile never gives more than an entry's declared size, so these sums cannot be cheated.
        _check(sum(part.file_size for part in package.infolist()), limits.UNPACKED_BYTES, "data")
        _check(sum(part.file_size for part in parts), limits.UNPACKED_XML_BYTES, "text and markup")
        for part in package.infolist():
            content = b""
            if not _PICTURES_AND_MEDIA.search(part.filename):
                with package.open(part) as file:
                    content = file.read(part.file_size)
            copy.writestr(part.filename, _STRICT.sub(_usual_namespace, content))
    return lean


def _check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableError(
            "too-large", f"it unpacks to {limits.megabytes(size)} of {what}, and the limit is {limits.megabytes(limit)}"
        )


def _usual_namespace(strict: re.Match[bytes]) -> bytes:
    return b"http://schemas.openxmlformats.org/%s/2006/%s" % strict.groups()
