"""Telling a file's format from its content, within an archive too."""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from sgret.errors import SourceError
from sgret.files import chunks_of, is_clutter, read_errors
from sgret.index.images import PICTURE_ENDINGS
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Entries, Skipped
from sgret.index.sources.json_records import json_entries
from sgret.index.sources.text_rows import row_entries

# Behind comments or a fence too, so that the error is about those.
_JSON = re.compile(r"""((//|#|```).*\n\s*)*(\{\s*["}']|\[\s*[\[{\]]|[\[{]\s*$)""")
_DATA = re.compile(r"\.(jsonl?|ndjson|[ct]sv|txt|token|parquet)(\.gz)?$", re.IGNORECASE)
# Published archives also hold licences, object annotations, lists of splits and lemmatised copies.
_DESCRIBING = re.compile(
    r"caption|(?<!lemma\.)token|metadata|description|paragraph|narrative|^dataset_|^results",
    re.IGNORECASE,
)
_WORKBOOKS = {"xl/workbook.xml", "content.xml", "Index/Document.iwa"}


def file_entries(path: Path, named: Named) -> Entries:
    """Yield the images of a file, of an archive's caption files, or of `ARCHIVE/MEMBER`."""
    archive = next((each for each in (path, *path.parents) if each.exists()), path)
    inner = path.relative_to(archive).as_posix() if archive != path else None
    with read_errors(path):
        if archive.is_file() and zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                if _WORKBOOKS & set(zipped.namelist()):
                    raise SourceError(f"{path} is a workbook. Save its sheet as CSV UTF-8.")
                names = (name for name in zipped.namelist() if not name.endswith("/"))
                yield from _members(archive, names, partial(_unzip, zipped), inner, named)
        elif archive.is_file() and archive.stat().st_size and tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                names = (member.name for member in tar if member.isfile())
                yield from _members(archive, names, tar.extractfile, inner, named)
        else:
            with path.open("rb") as file:
                yield from _stream_entries(file, path, named)


def _stream_entries(file: Any, origin: object, named: Named) -> Entries:
    start = file.peek(4)[:4]
    if start == b"PAR1":
        from sgret.index.sources.parquet import parquet_entries

        return parquet_entries(file, origin, named)
    if start == b"PK\3\4":
        raise SourceError(f"{origin} is a zip file that is cut short or within another.")
    if str(origin).lower().endswith(PICTURE_ENDINGS):
        raise SourceError(f"{origin} is a picture. Give its folder.")
    chunks, opening = chunks_of(file, origin), ""
    while not opening.strip():
        opening = opening[-1000:] + next(chunks)
    read = json_entries if _JSON.match(opening.lstrip(" \t\r\n\ufeff")) else row_entries
    return read(chain([opening], chunks), origin, named)


def _unzip(zipped: zipfile.ZipFile, name: str) -> Any:
    try:
        return zipped.open(name)
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise SourceError(f"Cannot read {zipped.filename}: {error}. Unpack it first.") from None


def _members(
    archive: Path,
    names: Iterable[str],
    open_: Callable[[str], Any],
    inner: str | None,
    named: Named,
) -> Entries:
    files = [name for name in names if not _hidden(name)]
    data = [name for name in files if _DATA.search(name)]
    if inner:
        chosen = [name for name in files if PurePosixPath(name) == PurePosixPath(inner)]
    elif len(files) == 1 or len(data) == 1:
        chosen = data or files
    else:
        chosen = [name for name in data if _DESCRIBING.search(PurePosixPath(name).name)]
    if not chosen:
        raise SourceError(
            f"{archive} has no {inner or 'file that is named like one of captions'}. Unpack it, "
            f"or name a file within it, as in {archive}/{next(iter(data), 'captions.csv')}."
        )
    for name in chosen:
        with open_(name) as file:
            yield from _within(name, _stream_entries(file, f"{archive}/{name}", named))
    for name in [] if inner else sorted(set(data) - set(chosen)):
        yield Skipped(f"{archive}/{name}", "Not named like a file of captions.")


def _within(member: str, entries: Entries) -> Entries:
    """Look for pictures where they will be once the archive is unpacked."""
    folder = PurePosixPath(member).parent
    for entry in entries:
        if isinstance(entry, Skipped) or not folder.name:
            yield entry
        else:
            unpacked = (f"{folder}/{picture}" for picture in entry.pictures)
            yield entry._replace(pictures=(*unpacked, *entry.pictures))


def _hidden(name: str) -> bool:
    return any(map(is_clutter, PurePosixPath(name).parts))
