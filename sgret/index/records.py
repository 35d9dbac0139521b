"""Images and their descriptions, as rows of the database."""

import json
import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sgret.errors import InputError, UnknownImageError
from sgret.index.images import Box, Description, Image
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

    @property
    def from_folder(self) -> bool:
        """Say whether the source is a folder that holds the picture."""
        return in_folder(self.image, self.source)

    def texts(self) -> list[str]:
        """Return all the sentences."""
        return [text for sentences in self.sentences for text in sentences]


def in_folder(image: Image, source: Path) -> bool:
    """Say whether an image's picture is below its source, which is then a folder."""
    return str(image.path).startswith(os.path.join(source, ""))  # noqa: PTH118 (Far quicker.)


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
        PRIMARY KEY (image, position)
    ) WITHOUT ROWID;
    """


def read_record(db: sqlite3.Connection, image_id: int, database: str = "main") -> Record:
    """Return one stored image."""
    query = f"SELECT name, path, source FROM {database}.images WHERE id = ?"
    name, path, source = db.execute(query, [image_id]).fetchone()
    query = f"SELECT * FROM {database}.descriptions WHERE image = ? ORDER BY position"
    descriptions, sentences = [], []
    # Before format 3 there is no column for the model.
    for _, _, text, box, parts, *model in db.execute(query, [image_id]):
        descriptions.append(Description(text, _box(box), *model))
        sentences.append(tuple(json.loads(parts)))
    image = Image(name, tuple(descriptions), path and Path(os.fsdecode(path)))
    return Record(image, Path(os.fsdecode(source)), tuple(sentences))


def _box(stored: str) -> Box | None:
    return None if stored == "null" else tuple(json.loads(stored))


def named(db: sqlite3.Connection, name: str) -> dict[int, Record]:
    """Return the stored images of this name, by id."""
    return _where(db, "name", name)


def showing(db: sqlite3.Connection, path: Path) -> dict[int, Record]:
    """Return the stored images that have this picture, by id."""
    return _where(db, "path", os.fsencode(path))


def _where(db: sqlite3.Connection, column: str, value: object) -> dict[int, Record]:
    ids = db.execute(f"SELECT id FROM main.images WHERE {column} = ? ORDER BY id", [value])
    return {image_id: read_record(db, image_id) for (image_id,) in ids.fetchall()}


def find(db: sqlite3.Connection, image: str | int) -> int:
    """Return the id of the one image that has this id, this name, or else this path."""
    if isinstance(image, int):
        if not (0 < image < 1 << 63 and _where(db, "id", image)):
            raise UnknownImageError(f"The index has no image {image}.")
        return image
    check(image, "image's name", MAX_QUERY_CHARACTERS)
    if len(found := named(db, image)) > 1:
        paths = " or ".join(str(record.image.path) for record in found.values())
        raise InputError(f"Several images are named {image!r}. Give one's path: {paths}")
    plain = image.replace("\0", "")
    for path in (plain, os.path.abspath(plain), os.path.realpath(plain)):  # noqa: PTH100
        found = found or _where(db, "path", os.fsencode(path))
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
        f"INSERT INTO {database}.descriptions VALUES (?, ?, ?, ?, ?, ?)",
        (
            (image_id, position, d.text, json.dumps(d.box), json.dumps(sentences), d.model)
            for position, (d, sentences) in enumerate(
                zip(image.descriptions, record.sentences, strict=True)
            )
        ),
    )
