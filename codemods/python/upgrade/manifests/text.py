"""A manifest as text, in the encoding that pip would read it in."""

import codecs
import re

from codemods.model.tree import UnreadableFile

MAX_MANIFEST_BYTES = 5 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (b"", "utf-8"),
)


class ManifestText:
    """A manifest's decoded text, which encodes back to the same bytes. Raises `UnreadableFile`.

    Bytes that are not UTF-8, as in a Latin-1 comment, survive.
    """

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_MANIFEST_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_MANIFEST_BYTES // 2**20} MiB")
        self._mark, self._encoding = next(pair for pair in _MARKS if data.startswith(pair[0]))
        try:
            self.text = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
        except UnicodeError as error:
            raise UnreadableFile(f"it is not valid {self._encoding}") from error
        if "\0" in self.text:
            raise UnreadableFile("it has NUL bytes, as UTF-16 without a byte order mark has")
        line_end = re.search(r"\r\n|\r|\n", self.text)
        self.newline = line_end[0] if line_end else "\n"

    def encoded(self, text: str) -> bytes:
        return self._mark + text.encode(self._encoding, "surrogateescape")


def searchable(data: bytes) -> str:
    """Return the ASCII words of a file in any of these encodings, good only for a search."""
    return data.replace(b"\0", b"").decode("latin-1")
