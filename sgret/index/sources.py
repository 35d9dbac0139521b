"""From a file of descriptions to images."""

import math
import sqlite3
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path

import msgspec

from sgret.errors import InputError, SourceError
from sgret.files import read_records
from sgret.index.formats import Entry, entries
from sgret.index.images import Description, Image, exists
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check

DEMO = Path(__file__).parents[1] / "demo" / "captions.jsonl"
_MAX_NAME_CHARACTERS = 4096


class Source:
    """The images of one file, in its order. They wait in a temporary database, not in memory."""

    def __init__(self, path: Path, pictures: Path) -> None:
        self.path, self._pictures = path, pictures
        self.blank_descriptions = 0
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE TABLE entries (name TEXT, entry BLOB)")

    def add(self, entry: Entry, place: str) -> bool:
        """Keep an entry without its blank descriptions, and say whether it has any left."""
        kept = [Description(d.text.strip(), d.box) for d in entry.descriptions if d.text.strip()]
        self.blank_descriptions += len(entry.descriptions) - len(kept)
        _check(entry.name, kept, place)
        packed = msgspec.msgpack.encode(entry._replace(descriptions=kept))
        self._db.execute("INSERT INTO entries VALUES (?, ?)", (entry.name, packed))
        return bool(kept)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(DISTINCT name) FROM entries").fetchone()[0])

    def __iter__(self) -> Iterator[Image]:
        """Yield each image once. Entries that name the same image add up."""
        query = "SELECT entry FROM entries ORDER BY min(rowid) OVER (PARTITION BY name), rowid"
        unpack = msgspec.msgpack.Decoder(Entry).decode
        stored = (unpack(packed) for (packed,) in self._db.execute(query))
        for name, (first, *others) in groupby(stored, key=lambda entry: entry.name):
            descriptions = tuple(d for entry in (first, *others) for d in entry.descriptions)
            paths = [self._pictures / each.replace("\\", "/") for each in first.pictures]
            found = filter(exists, paths) if len(paths) > 1 else iter(paths)
            yield Image(name, descriptions, next(found, paths[0]))

    @cached_property
    def images(self) -> tuple[Image, ...]:
        """All the images at once."""
        return tuple(iter(self))


def read_source(path: Path, pictures: Path | None = None) -> Source:
    """Read and check a whole source. Its pictures are in `pictures`, or else beside it."""
    if pictures and not pictures.is_dir():
        raise SourceError(f"The pictures' folder {pictures} does not exist.")
    source, described = Source(path.resolve(), (pictures or path.parent).resolve()), False
    try:
        for place, record in read_records(path):
            for entry in entries(record, place):
                described |= source.add(entry, place)
    except sqlite3.OperationalError as error:
        raise SourceError(f"Cannot hold {path} in the temporary folder: {error}.") from None
    if not described:
        raise SourceError(f"{path} has no descriptions.")
    return source


def _check(name: str, descriptions: list[Description], place: str) -> None:
    try:
        check(name, "image's name", _MAX_NAME_CHARACTERS)
        for description in descriptions:
            check(description.text, f"description of {name}", MAX_DESCRIPTION_CHARACTERS)
            if not all(map(math.isfinite, description.box or ())):
                raise InputError(f"A box of {name} is not four finite numbers.")
    except InputError as error:
        raise SourceError(f"{place}: {error}") from None
