"""Parquet files, of which only the columns of images and descriptions are read."""

import hashlib
from typing import IO, Any

import pyarrow
from pyarrow import parquet

from sgret.errors import SourceError
from sgret.index.sources.columns import Named, columns_of
from sgret.index.sources.entries import Entries, Skipped, or_skipped

_MANY, _FEW = 4096, 32


def parquet_entries(file: IO[bytes], origin: object, named: Named) -> Entries:
    """Yield an image for each row. One that is stored within the file is named by its path."""
    try:
        table = parquet.ParquetFile(file)
        fields = list(table.schema_arrow)
        stored = [field for field in fields if _is_picture(field)]
        if stored and any(field.name in ("file_name", "filename") for field in fields):
            fields = [field for field in fields if field not in stored]
        columns = columns_of([field.name for field in fields], named, origin)
        places = [at for at in (columns.name, *columns.texts, columns.folder) if at is not None]
        batches = table.iter_batches(
            _FEW if stored else _MANY, columns=[fields[at].name for at in places]
        )
        owners: dict[str, str] = {}
        for number, record in enumerate((r for batch in batches for r in batch.to_pylist()), 1):
            row, place = {at: record[fields[at].name] for at in places}, f"{origin}, row {number}"
            if fields[columns.name] in stored:
                row[columns.name] = _name(row[columns.name] or {}, owners)
            try:
                yield or_skipped(columns.entry(row, place))
            except SourceError as error:
                yield Skipped(place, str(error).removeprefix(f"{place}: "))
    except (pyarrow.ArrowException, UnicodeError) as error:
        raise SourceError(f"Cannot read {origin} as Parquet: {error}") from None


def _name(picture: dict[str, Any], owners: dict[str, str]) -> str | None:
    """Return a stored picture's path, with its digest if that is missing or another picture's."""
    path, data = picture.get("path"), picture.get("bytes")
    if not isinstance(data, bytes):
        return path
    digest = hashlib.sha256(data).hexdigest()[:16]
    return (
        str(path)
        if path and owners.setdefault(path, digest) == digest
        else f"{path or ''}#{digest}"
    )


def _is_picture(field: pyarrow.Field) -> bool:
    """Hugging Face stores a picture as its bytes and its path."""
    return bool(pyarrow.types.is_struct(field.type) and field.type.get_field_index("path") >= 0)
