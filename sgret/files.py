"""Text and JSON files, read as streams, with errors that name the file and the line."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sgret.errors import SourceError

T = TypeVar("T")

_CHUNK = 1 << 20
_VALUE_START = re.compile(r"[^\s\ufeff\x1a]")
_LONGEST_TOKEN = 16  # An error this near the end of what has been read may only be a cut.


def decode(data: bytes, origin: object) -> str:
    """Return UTF-8, -16 or -32 bytes as text, without a byte-order mark. There must be some."""
    return "".join(_decoded(io.BytesIO(data), origin))


def read_text(path: Path) -> str:
    """Return the text of a file that has some."""
    return "".join(read_chunks(path))


def read_chunks(path: Path) -> Iterator[str]:
    """Yield a file's text in pieces. One whose name ends in `.gz` is unpacked."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from _decoded(file, path)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SourceError(f"Cannot read {path}: {cause}.") from None


def _decoded(file: io.BufferedIOBase, origin: object) -> Iterator[str]:
    data, line, blank = file.read(max(_CHUNK, 4)), 1, True
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))()
    while data:
        following = file.read(_CHUNK)
        try:
            text = decoder.decode(data, final=not following)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise SourceError(f"{origin}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
        data, line, blank = following, line + text.count("\n"), blank and not text.strip()
        yield text
    if blank:
        raise SourceError(f"{origin} is empty.")


class _JsonStream:
    """A window on a file that holds at least the next JSON value."""

    def __init__(self, path: Path) -> None:
        self._path, self._chunks = path, read_chunks(path)
        self._decoder = json.JSONDecoder(strict=False)
        self._text, self._at = "", 0
        self.line, self._column = 1, 0

    def peek(self) -> str:
        """Pass over space, and return the next character; "" at the end."""
        while not (found := _VALUE_START.search(self._text, self._at)):
            self.skip(len(self._text) - self._at)
            if not self._read_on():
                return ""
        self.skip(found.start() - self._at)
        return found[0]

    def skip(self, count: int) -> None:
        """Move on by `count` characters."""
        end = self._at + count
        self.line += self._text.count("\n", self._at, end)
        last = self._text.rfind("\n", self._at, end)
        self._at, self._column = end, self._column + count if last < 0 else end - last - 1

    def value(self) -> Any:
        """Return the next value."""
        opened = self.peek() in "[{"
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = len(self._text) - error.pos < _LONGEST_TOKEN or "Unterminated" in error.msg
                offset = error.pos - self._at
                if not (cut and self._read_on()):
                    self.skip(offset)
                    raise self.error(error.msg.removesuffix(" at"), opened) from None
            except (RecursionError, ValueError):
                raise SourceError(
                    f"{self._path}, line {self.line}: a value is too deep or too long."
                ) from None
            else:
                size = end - self._at
                if len(self._text) - end >= _LONGEST_TOKEN or not self._read_on():
                    self.skip(size)
                    return value

    def error(self, detail: str, opened: bool = True) -> SourceError:
        """Return the error for the present place."""
        last = opened and "\n" not in self._text[self._at :].strip()
        problem = "the JSON is cut short or broken" if last else "not valid JSON"
        place = f"{self._path}, line {self.line}, column {self._column + 1}"
        return SourceError(f"{place}: {problem} ({detail}).")

    def _read_on(self) -> bool:
        """Widen the window fourfold, so that a long value is tried only a few times."""
        pieces = [self._text[self._at :]]
        wanted = 3 * len(pieces[0])
        while wanted >= 0 and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            wanted -= len(chunk)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each line of JSON lines, or each item of a JSON list, after its place in the file."""
    stream = _JsonStream(path)
    while start := stream.peek():
        if start != "[":
            yield f"{path}, line {stream.line}", stream.value()
            continue
        stream.skip(1)
        number = 0
        while stream.peek() != "]":
            if number and stream.peek() != ",":
                raise stream.error("Expecting ',' delimiter")
            stream.skip(bool(number))
            number += 1
            yield f"{path}, item {number}", stream.value()
        stream.skip(1)


def shaped(record: Any, shape: type[T], place: str) -> T:
    """Return a JSON value as the struct `shape`, or say which field is wrong."""
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SourceError(f"{place}: {error}.") from None


def read_shaped(path: Path, shape: type[T]) -> list[T]:
    """Return every record of a file as the struct `shape`."""
    return [shaped(record, shape, place) for place, record in read_records(path)]
