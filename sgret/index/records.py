"""Images and their descriptions, as rows of the database."""

import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sgret.errors import InputError, UnknownImageError
from sgret.index.images import Box, Description, Image, in_real_folder
from sgret.parsing.text import MAX_QUERY_CHARACTERS, check, split


@dataclass(frozen=True, slots=True)
class Record:
    """An image with the source that last gave it, and each description's sentences."""

    image: Image
    source: Path
    sentences: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, image: Image, source: Path) -> Self:
        """Return an image's record, with its descriptions cut into sentences."""
        return cls(image, source, tuple(tuple(split(d.text)) for d in image.descriptions))

    def texts(self) -> list[str]:
        """Return all the sentences."""
        return [text for sentences in self.sentences for text in sentences]


def schema(database: str) -> str:
    """Return the SQL that makes the tables of images and descriptions in a database."""
    return f"""
    CREATE TABLE {database}.images (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, path BLOB, source BLOB NOT NULL
    );
    CREATE TABLE {database}.descriptions (
        image INTEGER NOT NULL REFERENCES images,
        position INTEGER NOT NULL,
        text TEXT NOT NULL,
        box TEXT NOT NULL,
        sentences TEXT NOT NULL,
        model TEXT,
        own INTEGER NOT NULL,
        PRIMARY KEY (image, position)
    ) WITHOUT ROWID;
    """


def read_record(db: sqlite3.Connection, image_id: int, database: str = "main") -> Record:
    """Return one stored image."""
    query = f"SELECT name, path, source FROM {database}.images WHERE id = ?"
    name, path, source = db.execute(query, [image_id]).fetchone()
    query = f"SELECT * FROM {database}.descriptions WHERE image = ? ORDER BY position"
    descriptions, sentences = [], []
    for _, _, text, box, parts, *later in db.execute(query, [image_id]):
        model, own = later or (None, False)  # These columns came with format 3.
        descriptions.append(Description(text, _box(box), model, bool(own)))
        sentences.append(tuple(json.loads(parts)))
    image = Image(name, tuple(descriptions), path and Path(os.fsdecode(path)))
    return Record(image, Path(os.fsdecode(source)), tuple(sentences))


def _box(stored: str) -> Box | None:
    return None if stored == "null" else tuple(json.loads(stored))


def where(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[tuple[int, Record]]:
    """Yield the stored images that meet a condition in SQL, each after its id."""
    encoded = [os.fsencode(value) if isinstance(value, Path) else value for value in values]
    ids = db.execute(f"SELECT id FROM main.images WHERE {condition}", encoded).fetchall()
    return ((image_id, read_record(db, image_id)) for (image_id,) in ids)


def ids_by_name(db: sqlite3.Connection, count: int = -1, offset: int = 0) -> list[int]:
    """Return some or all ids, in the order of their images' names."""
    query = "SELECT id FROM main.images ORDER BY name, id LIMIT ? OFFSET ?"
    return [image_id for (image_id,) in db.execute(query, [count, offset])]


def find(db: sqlite3.Connection, image: str | int) -> int:
    """Return the id of the one image that has this id, this name, or else this path."""
    if isinstance(image, int):
        if not (0 < image < 1 << 63 and any(where(db, "id = ?", image))):
            raise UnknownImageError(f"The index has no image {image}.")
        return image
    check(image, "image's name", MAX_QUERY_CHARACTERS)
    if len(found := dict(where(db, "name = ?", image))) > 1:
        paths = " or ".join(str(record.image.path) for record in found.values())
        raise InputError(f"Several images are named {image!r}. Give one's path: {paths}")
    given = Path(image.replace("\0", ""))
    for path in (given, in_real_folder(given), Path(os.path.realpath(given))):
        found = found or dict(where(db, "path = ?", path))
    if not found:
        raise UnknownImageError(f"The index has no image named {image!r}.")
    return next(iter(found))


def count(db: sqlite3.Connection, table: str) -> int:
    """Return the number of `images` or `descriptions`."""
    return int(db.execute(f"SELECT count(*) FROM main.{table}").fetchone()[0])


def write_record(db: sqlite3.Connection, image_id: int, record: Record, database: str) -> None:
    """Add an image within the current transaction."""
    image = record.image
    row = image_id, image.name, image.path and os.fsencode(image.path), os.fsencode(record.source)
    db.execute(f"INSERT INTO {database}.images VALUES (?, ?, ?, ?)", row)
    db.executemany(
        f"INSERT INTO {database}.descriptions VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (image_id, position, d.text, json.dumps(d.box), json.dumps(sentences), d.model, d.own)
            for position, (d, sentences) in enumerate(
                zip(image.descriptions, record.sentences, strict=True)
            )
        ),
    )
