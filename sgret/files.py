"""Reading text as a stream, with errors that name the place, and writing files whole."""

import codecs
import gzip
import io
import json
import re
import tarfile
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sgret.errors import SourceError, cause

MAX_RECORD_CHARACTERS = 32_000_000  # Of a line, or of a JSON value.
_CHUNK = 1 << 20
_GZIP = b"\x1f\x8b"
_CLUTTER = re.compile(
    r"\.(?!\.$).+|@eaDir|__MACOSX|#recycle|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini", re.I
)


def is_clutter(name: str) -> bool:
    """Say whether a file is hidden, or one of the thumbnails and wastebaskets of a system."""
    return bool(_CLUTTER.fullmatch(name))


@contextmanager
def read_errors(origin: object) -> Iterator[None]:
    """Turn the failures of the file system and of unpacking into errors that name the file."""
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        raise SourceError(f"Cannot read {origin}: {cause(error)}.") from None


def too_long(origin: object, line: int) -> SourceError:
    """Return the error for a line or a value past the limit."""
    limit = f"{MAX_RECORD_CHARACTERS:,} characters"
    return SourceError(f"{origin}, line {line}: a record is longer than the limit of {limit}.")


def read_text(path: Path) -> str:
    """Return the text of a file that has some."""
    return "".join(read_chunks(path))


def read_chunks(path: Path) -> Iterator[str]:
    """Yield a file's text in pieces."""
    with read_errors(path), path.open("rb") as file:
        yield from chunks_of(file, path)


def chunks_of(file: Any, origin: object) -> Iterator[str]:
    """Yield the text of a buffered UTF-8, -16 or -32 stream, which may be gzipped but not blank."""
    if file.peek(2).startswith(_GZIP):
        file = gzip.GzipFile(fileobj=file)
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


def lines_of(chunks: Iterable[str], origin: object) -> Iterator[str]:
    r"""Yield lines with their ends, whichever system's those are.

    >>> list(lines_of(["a\r", "\nb", "c\rd"], ""))
    ['a\r\n', 'bc\r', 'd']
    """
    last, number = "", 1
    for chunk in filter(None, chunks):
        *whole, last = io.StringIO(last + chunk, newline="")
        yield from whole
        number += len(whole)
        if len(last) > MAX_RECORD_CHARACTERS:
            raise too_long(origin, number)
    if last:
        yield last


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the place of `path` only once it is whole."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout, or a pipe.
        yield path
        return
    final = path.resolve()
    partial = final.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(final)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)
