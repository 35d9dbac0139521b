"""JSON files, read as streams, with errors that name the file and the line."""

import json
import re
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sgret.errors import SourceError
from sgret.files import MAX_RECORD_CHARACTERS, read_chunks, too_long

T = TypeVar("T")

_VALUE_START = re.compile(r"[^\s\ufeff\x1a]")
_LARGE = 1 << 20
_LONGEST_TOKEN = 16  # An error this near the end of what has been read may only be a cut.


class _JsonStream:
    """A window on a file that holds at least the next JSON value."""

    def __init__(self, chunks: Iterable[str], origin: object) -> None:
        self._origin, self._chunks = origin, iter(chunks)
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

    def value(self, within: bool = False) -> Any:
        """Return the next value, which may be `within` an object."""
        opened = self.peek() in "[{" or within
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
                    f"{self._origin}, line {self.line}: a value is too deep or too long."
                ) from None
            else:
                size = end - self._at
                if len(self._text) - end >= _LONGEST_TOKEN or not self._read_on():
                    self.skip(size)
                    return value

    def is_large(self) -> bool:
        """Say whether the next value goes on for more than `_LARGE` characters."""
        while True:
            with suppress(ValueError, RecursionError):
                return self._decoder.raw_decode(self._text, self._at)[1] - self._at > _LARGE
            if (large := len(self._text) - self._at > _LARGE) or not self._read_on():
                return large

    def items(self, closer: str) -> Iterator[int]:
        """Enter a list or an object, and stop before each item, with its number."""
        self.skip(1)
        number = 0
        while self.peek() != closer:
            if number:
                self.expect(",")
            yield (number := number + 1)
        self.skip(1)

    def key(self) -> str:
        """Return the name of an object's next member, and move on to its value."""
        if self.peek() != '"':
            raise self.error("Expecting property name enclosed in double quotes")
        name = self.value(within=True)
        self.expect(":")
        return str(name)

    def expect(self, delimiter: str) -> None:
        """Pass over a comma or a colon."""
        if self.peek() != delimiter:
            raise self.error(f"Expecting {delimiter!r} delimiter")
        self.skip(1)

    def error(self, detail: str, opened: bool = True) -> SourceError:
        """Return the error for the present place."""
        last = opened and "\n" not in self._text[self._at :].strip()
        problem = "the JSON is cut short or broken" if last else "not valid JSON"
        place = f"{self._origin}, line {self.line}, column {self._column + 1}"
        return SourceError(f"{place}: {problem} ({detail}).")

    def _read_on(self) -> bool:
        """Widen the window fourfold, so that a long value is tried only a few times."""
        pieces = [self._text[self._at :]]
        if len(pieces[0]) > MAX_RECORD_CHARACTERS:
            raise too_long(self._origin, self.line)
        wanted = min(3 * len(pieces[0]), MAX_RECORD_CHARACTERS - len(pieces[0]))
        while wanted >= 0 and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            wanted -= len(chunk)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each line of JSON lines, or each item of a JSON list, after its place in the file."""
    return records_in(read_chunks(path), path)


def records_in(
    chunks: Iterable[str], origin: object, spread: Set[str] = frozenset()
) -> Iterator[tuple[str, Any]]:
    """Do the same for text. A large object's lists named in `spread` come an item at a time."""
    stream = _JsonStream(chunks, origin)
    while start := stream.peek():
        place = f"{origin}, line {stream.line}"
        if start == "[":
            yield from ((f"{origin}, item {n}", stream.value()) for n in stream.items("]"))
        elif start == "{" and spread and stream.is_large():
            yield from _spread(stream, origin, place, spread)
        else:
            yield place, stream.value()


def _spread(
    stream: _JsonStream, origin: object, place: str, spread: Set[str]
) -> Iterator[tuple[str, Any]]:
    members, whole = {}, True
    for _ in stream.items("}"):
        if (key := stream.key()) in spread and stream.peek() == "[":
            members[key] = list[Any]()
            for number in stream.items("]"):
                whole = False
                yield f"{origin}, item {number} of `{key}`", {key: [stream.value(within=True)]}
        else:
            members[key] = stream.value(within=True)
    if whole:
        yield place, members


def shaped(record: Any, shape: type[T], place: str) -> T:
    """Return a JSON value as the struct `shape`, or say which field is wrong."""
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SourceError(f"{place}: {error}.") from None


def read_shaped(path: Path, shape: type[T]) -> list[T]:
    """Return every record of a file as the struct `shape`."""
    return [shaped(record, shape, place) for place, record in read_records(path)]
