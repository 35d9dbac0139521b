"""Images and their descriptions, as rows of the database."""

import filecmp
import json
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sgret.errors import InputError
from sgret.index.images import Description, Image, exists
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
        PRIMARY KEY (image, position)
    ) WITHOUT ROWID;
    """


def read_record(db: sqlite3.Connection, image_id: int, database: str = "main") -> Record:
    """Return one stored image."""
    query = f"SELECT name, path, source FROM {database}.images WHERE id = ?"
    name, path, source = db.execute(query, [image_id]).fetchone()
    query = f"SELECT text, box, sentences FROM {database}.descriptions WHERE image = ?"
    query += " ORDER BY position"
    rows = [(t, json.loads(box), json.loads(s)) for t, box, s in db.execute(query, [image_id])]
    descriptions = tuple(Description(text, box and tuple(box)) for text, box, _ in rows)
    return Record(
        Image(name, descriptions, path and Path(os.fsdecode(path))),
        Path(os.fsdecode(source)),
        tuple(tuple(sentences) for *_, sentences in rows),
    )


def named(db: sqlite3.Connection, name: str) -> dict[int, Record]:
    """Return the stored images of this name, by id."""
    ids = db.execute("SELECT id FROM main.images WHERE name = ? ORDER BY id", [name]).fetchall()
    return {image_id: read_record(db, image_id) for (image_id,) in ids}


def find(db: sqlite3.Connection, name: str) -> int:
    """Return the id of the one image that has this name, or else this path."""
    check(name, "image's name", MAX_QUERY_CHARACTERS)
    if len(found := named(db, name)) > 1:
        paths = " or ".join(str(record.image.path) for record in found.values())
        raise InputError(f"Several images are named {name!r}. Give one's path: {paths}")
    by_path = "SELECT id FROM main.images WHERE path IN (?, ?)"
    paths_given = [os.fsencode(name), os.fsencode(os.path.realpath(name.replace("\0", "")))]
    if not (ids := list(found) or db.execute(by_path, paths_given).fetchone()):
        raise InputError(f"The index has no image named {name!r}.")
    return int(ids[0])


def count(db: sqlite3.Connection, table: str) -> int:
    """Return the number of `images` or `descriptions`."""
    return int(db.execute(f"SELECT count(*) FROM main.{table}").fetchone()[0])


def write_record(db: sqlite3.Connection, image_id: int, record: Record, database: str) -> None:
    """Add an image within the current transaction."""
    image = record.image
    row = image_id, image.name, image.path and os.fsencode(image.path), os.fsencode(record.source)
    db.execute(f"INSERT INTO {database}.images VALUES (?, ?, ?, ?)", row)
    db.executemany(
        f"INSERT INTO {database}.descriptions VALUES (?, ?, ?, ?, ?)",
        (
            (image_id, position, d.text, json.dumps(d.box), json.dumps(sentences))
            for position, (d, sentences) in enumerate(
                zip(image.descriptions, record.sentences, strict=True)
            )
        ),
    )


def same_image(image: Image, source: Path, namesakes: Sequence[tuple[int, Record]]) -> int | None:
    """Return the id of the stored image that `image` is a new version of, if any.

    That is the one of its name, unless that came from another source and has a picture which
    is not this image's.
    """
    for image_id, stored in namesakes:
        if stored.source == source or stored.image.path == image.path:
            return image_id
    for image_id, stored in namesakes:
        old, new = stored.image.path, image.path
        if not (old and exists(old)):
            return image_id
        if (
            filecmp.cmp(old, new, False)
            if new and exists(new)
            else stored.source.parent == source.parent
        ):
            return image_id
    return None
