"""Images inside text fields. A marker holds the whole image, so it means the same after saving and in any process."""

import base64
import os
import re
from pathlib import Path
from urllib.parse import quote

from synth.errors import InputError
from synth_eval.errors import CaseError

LARGEST_IMAGE_BYTES = 20 * 2**20

_MARKER = re.compile(r"\[SYNTH:IMAGE:(data:image/\w+;base64,[A-Za-z0-9+/=]+|https?://[^\s\[\]]+)\]")
_FOREIGN_MARKER = re.compile(r"\[DEEPEVAL:IMAGE:[\w-]+\]")
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
}
_addresses_given_in_code: set[str] = set()


class MLLMImage:
    """An image to format into any text field: a file or web address as `url`, or `dataBase64` with `mimeType`."""

    def __init__(
        self,
        dataBase64: str | None = None,
        mimeType: str | None = None,
        url: str | os.PathLike[str] | None = None,
        local: bool | None = None,
    ) -> None:
        self.dataBase64, self.mimeType = dataBase64, mimeType
        self.url = None if url is None else os.fspath(url)
        self.local = self.url is not None and not re.match("https?://", self.url) if local is None else local
        if dataBase64 is None and self.url and not self.local:
            self.address = quote(self.url, safe="%/:?#@!$&'()*+,;=")
            _addresses_given_in_code.add(self.address)
        elif dataBase64 is None and self.url:
            self._hold(*_read(Path(self.url.removeprefix("file://"))))
        elif dataBase64 and mimeType:
            self._hold("".join(dataBase64.split()), mimeType)
        else:
            raise InputError("An image needs url, or dataBase64 with mimeType.")
        if not _MARKER.fullmatch(str(self)):
            raise InputError("An image needs an http(s) address, or base64 data and a type such as image/png.")

    def _hold(self, data: str, mime_type: str) -> None:
        self.dataBase64, self.mimeType = data, mime_type
        self.address = f"data:{mime_type};base64,{data}"

    def __str__(self) -> str:
        return f"[SYNTH:IMAGE:{self.address}]"

    __repr__ = __str__


def _read(file: Path) -> tuple[str, str]:
    if not file.is_file():
        raise InputError(f"There is no image file {file}.")
    if file.stat().st_size > LARGEST_IMAGE_BYTES:
        raise InputError(f"{file} is over {LARGEST_IMAGE_BYTES // 2**20} MB. Scale it down.")
    data = file.read_bytes()
    for mime_type, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return base64.b64encode(data).decode(), mime_type
    raise InputError(f"{file} is not a PNG, JPEG, GIF or WebP image. Convert it to one.")


def has_images(text: str) -> bool:
    return bool(_MARKER.search(text))


def without_images(text: str) -> str:
    return _MARKER.sub("[image]", text)


def take_images(text: str) -> tuple[str, tuple[str, ...]]:
    """The text with each image's number in its place, and the images.

    A judge fetches the address that it is given, so one that merely stood in a dataset or an answer is never passed on.
    """
    if _FOREIGN_MARKER.search(text):
        raise CaseError("the case names an image that DeepEval did not save; add it again with MLLMImage")
    numbers: dict[str, int] = {}
    text = _MARKER.sub(lambda found: f"[image {numbers.setdefault(found[1], len(numbers) + 1)}]", text)
    for address in numbers:
        if not (address.startswith("data:") or address in _addresses_given_in_code):
            raise CaseError("an image address in saved text is never fetched; give MLLMImage the file, or the address")
    return text, tuple(numbers)
