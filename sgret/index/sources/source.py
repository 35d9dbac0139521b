"""The images that sources give. They wait in a temporary database, not in memory."""

import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from sgret.index.images import Description, Image, exists
from sgret.index.sources.entries import Skipped

_ENTRIES = "SELECT name, path, source, descriptions FROM entries"


class Given(NamedTuple):
    """An image, and the file or folder that gave it."""

    image: Image
    source: Path


class Picture(NamedTuple):
    """A picture to look into, the folder that was read to find it, and what its sidecars say."""

    name: str
    path: Path
    folder: Path
    descriptions: Sequence[Description] = ()


class Source:
    """Entries that have one name and one picture add up to an image, in the sources' order."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = set(paths)  # Those given, and the files of captions within folders.
        self.pictures: list[Picture] = []  # Found in folders, and not yet looked into or added.
        self.skipped: list[Skipped] = []
        self.blank_descriptions, self._several = 0, len(self.paths) > 1
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript(
            "CREATE TABLE entries (name TEXT, path BLOB, source BLOB, descriptions BLOB, size INT);"
            "CREATE INDEX by_path ON entries (path, name);"
        )
        if self._several:
            self._db.execute("CREATE INDEX by_name ON entries (name)")

    def add(self, image: Image, source: Path) -> bool:
        """Keep an entry without its blank descriptions, and say whether it has any left."""
        kept = [replace(d, text=text) for d in image.descriptions if (text := d.text.strip())]
        self.blank_descriptions += len(image.descriptions) - len(kept)
        if self._several and not exists(image.path):
            image = replace(image, path=next(self._namesakes(image.name, source), image).path)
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
        query = f"{_ENTRIES} WHERE path = ? ORDER BY rowid"
        return next(self._select(query, os.fsencode(path)), None)

    def bare_pictures(self) -> list[Picture]:
        """Return the pictures that files list without a description, and no folder has."""
        found = {picture.path for picture in self.pictures}
        bare = self._select(f"{_ENTRIES} GROUP BY path, name HAVING NOT sum(size)")
        return [
            Picture(image.name, image.path, image.path)
            for image, _ in bare
            if image.path and image.path not in found and exists(image.path)
        ]

    def __len__(self) -> int:
        query = "SELECT count(*) FROM (SELECT DISTINCT path, name FROM entries)"
        return int(self._db.execute(query).fetchone()[0])

    def __iter__(self) -> Iterator[Given]:
        return self._select(f"{_ENTRIES} ORDER BY min(rowid) OVER (PARTITION BY path, name), rowid")

    @cached_property
    def images(self) -> tuple[Image, ...]:
        """All the images at once."""
        return tuple(given.image for given in self)

    def _namesakes(self, name: str, source: Path) -> Iterator[Image]:
        """Files of one folder may guess at different paths for a picture that is not there."""
        query = f"{_ENTRIES} WHERE name = ? AND source != ? ORDER BY rowid"
        for image, other in self._select(query, name, os.fsencode(source)):
            if other.parent == source.parent:
                yield image

    def _select(self, query: str, *values: object) -> Iterator[Given]:
        unpack = msgspec.msgpack.Decoder(list[Description]).decode
        for (name, path), group in groupby(self._db.execute(query, values), lambda row: row[:2]):
            rows = list(group)
            descriptions = tuple(each for *_, packed in rows for each in unpack(packed))
            image = Image(name, descriptions, path and Path(os.fsdecode(path)))
            yield Given(image, Path(os.fsdecode(rows[0][2])))
