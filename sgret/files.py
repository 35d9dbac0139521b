"""Text and JSON files, with errors that name the file and the line."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sgret.errors import SourceError

T = TypeVar("T")

_VALUE_START = re.compile(r"[^\s\ufeff\x1a]")


def decode(data: bytes, origin: object) -> str:
    """Return UTF-8, -16 or -32 bytes as text, without a byte-order mark. There must be some."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SourceError(f"{origin}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    if not text.strip():
        raise SourceError(f"{origin} is empty.")
    return text


def read_text(path: Path) -> str:
    """Return the text of a file that has some. One whose name ends in `.gz` is unpacked."""
    try:
        data = path.read_bytes()
        return decode(gzip.decompress(data) if path.suffix == ".gz" else data, path)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SourceError(f"Cannot read {path}: {cause}.") from None


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each line of JSON lines, or each item of a JSON list, after its place in the file."""
    text = read_text(path)
    decoder = json.JSONDecoder(strict=False)
    end, line = 0, 1
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", end, found.start())
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            if "\n" not in text[error.pos :].strip() and text[found.start()] in "[{":
                problem = "the JSON is cut short or broken"
            else:
                problem = "not valid JSON"
            raise SourceError(
                f"{path}, line {error.lineno}, column {error.colno}: {problem} "
                f"({error.msg.removesuffix(' at')})."
            ) from None
        except (RecursionError, ValueError):
            raise SourceError(f"{path}, line {line}: a value is too deep or too long.") from None
        if isinstance(value, list):
            yield from ((f"{path}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
        line += text.count("\n", found.start(), end)


def shaped(record: Any, shape: type[T], place: str) -> T:
    """Return a JSON value as the struct `shape`, or say which field is wrong."""
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SourceError(f"{place}: {error}.") from None


def read_shaped(path: Path, shape: type[T]) -> list[T]:
    """Return every record of a file as the struct `shape`."""
    return [shaped(record, shape, place) for place, record in read_records(path)]
