"""Images and their descriptions, as rows of the database."""

import filecmp
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sgret.index.images import Description, Image, exists


@dataclass(frozen=True, slots=True)
class Record:
    """An image with the source that last gave it, and each description's sentences."""

    image: Image
    source: Path
    sentences: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, image: Image, source: Path, split: Callable[[str], list[str]]) -> Self:
        """Return an image's record, with its descriptions cut into sentences by `split`."""
        return cls(image, source, tuple(tuple(split(d.text)) for d in image.descriptions))

    def texts(self) -> list[str]:
        """Return all the sentences."""
        return [text for sentences in self.sentences for text in sentences]


def read_record(db: sqlite3.Connection, image_id: int) -> Record:
    """Return one stored image."""
    query = "SELECT name, path, source FROM images WHERE id = ?"
    name, path, source = db.execute(query, [image_id]).fetchone()
    query = "SELECT text, box, sentences FROM descriptions WHERE image = ? ORDER BY position"
    rows = [(t, json.loads(box), json.loads(s)) for t, box, s in db.execute(query, [image_id])]
    descriptions = tuple(Description(text, box and tuple(box)) for text, box, _ in rows)
    return Record(
        Image(name, descriptions, path and Path(os.fsdecode(path))),
        Path(os.fsdecode(source)),
        tuple(tuple(sentences) for *_, sentences in rows),
    )


def read_records(db: sqlite3.Connection, name: str | None = None) -> dict[int, Record]:
    """Return the stored images by id: all of them, or those with this name or path."""
    where, values = (
        ("", []) if name is None else ("WHERE name = ? OR path = ?", [name, os.fsencode(name)])
    )
    ids = db.execute(f"SELECT id FROM images {where} ORDER BY id", values).fetchall()
    return {image_id: read_record(db, image_id) for (image_id,) in ids}


def write_record(db: sqlite3.Connection, image_id: int, record: Record) -> None:
    """Add or replace an image within the current transaction."""
    image = record.image
    row = image_id, image.name, image.path and os.fsencode(image.path), os.fsencode(record.source)
    db.execute("INSERT OR REPLACE INTO images VALUES (?, ?, ?, ?)", row)
    db.execute("DELETE FROM descriptions WHERE image = ?", [image_id])
    db.executemany(
        "INSERT INTO descriptions VALUES (?, ?, ?, ?, ?)",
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
