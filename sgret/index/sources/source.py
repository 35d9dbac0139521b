"""The images that sources give. They wait in a temporary database, not in memory."""

import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from sgret.index.images import Description, Image
from sgret.index.sources.entries import Skipped

_IN_ORDER = """
SELECT name, path, source, descriptions FROM entries
ORDER BY min(rowid) OVER (PARTITION BY path, name), rowid"""


class Given(NamedTuple):
    """An image, and the file or folder that gave it."""

    image: Image
    source: Path


class Source:
    """Entries that have one name and one picture add up to an image, in the sources' order."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = list(paths)
        self.pictures: list[Given] = []  # Found in folders, and not yet looked into or added.
        self.skipped: list[Skipped] = []
        self.blank_descriptions = 0
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript(
            "CREATE TABLE entries (name TEXT, path BLOB, source BLOB, descriptions BLOB, size INT);"
            "CREATE INDEX by_path ON entries (path, name);"
        )

    def add(self, image: Image, source: Path) -> bool:
        """Keep an entry without its blank descriptions, and say whether it has any left."""
        kept = [replace(d, text=text) for d in image.descriptions if (text := d.text.strip())]
        self.blank_descriptions += len(image.descriptions) - len(kept)
        paths = image.path and os.fsencode(image.path), os.fsencode(source)
        row = image.name, *paths, msgspec.msgpack.encode(kept), len(kept)
        self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", row)
        return bool(kept)

    def drop(self, path: Path, reason: str) -> None:
        """Leave out a picture that has no description and cannot be read."""
        self._db.execute("DELETE FROM entries WHERE path = ? AND NOT size", [os.fsencode(path)])
        self.skipped.append(Skipped(str(path), reason))

    def at(self, path: Path) -> Given | None:
        """Return the first image that has this picture."""
        query = "SELECT name, path, source, descriptions FROM entries WHERE path = ? ORDER BY rowid"
        return next(self._select(query, os.fsencode(path)), None)

    def undescribed(self) -> list[Given]:
        """Return the images that have no description so far."""
        query = "SELECT name, path, source, descriptions FROM entries GROUP BY path, name"
        return list(self._select(f"{query} HAVING NOT sum(size)"))

    def __len__(self) -> int:
        query = "SELECT count(*) FROM (SELECT DISTINCT path, name FROM entries)"
        return int(self._db.execute(query).fetchone()[0])

    def __iter__(self) -> Iterator[Given]:
        return self._select(_IN_ORDER)

    @cached_property
    def images(self) -> tuple[Image, ...]:
        """All the images at once."""
        return tuple(given.image for given in self)

    def _select(self, query: str, *values: object) -> Iterator[Given]:
        unpack = msgspec.msgpack.Decoder(list[Description]).decode
        for (name, path), group in groupby(self._db.execute(query, values), lambda row: row[:2]):
            rows = list(group)
            descriptions = tuple(each for *_, packed in rows for each in unpack(packed))
            image = Image(name, descriptions, path and Path(os.fsdecode(path)))
            yield Given(image, Path(os.fsdecode(rows[0][2])))
