"""Which stored images a build takes out, once `compare` has listed those that were given."""

import os
import sqlite3
from collections import Counter

from sgret.index import records
from sgret.index.pictures.album import Album, Seen
from sgret.index.pictures.vanished import is_gone, vanished
from sgret.index.sources import DEMO
from sgret.index.sources.source import Source

_NOT_GIVEN = "id NOT IN (SELECT id FROM given)"


def unwanted(db: sqlite3.Connection, given: Source, pictures: list[Seen], prune: bool) -> list[int]:
    """Return the stored images that are to go. The demo makes way for the first real source."""
    others = "SELECT 1 FROM main.images WHERE source != ?"
    only_demo = given.paths and not db.execute(others, [os.fsencode(DEMO.resolve())]).fetchone()
    if prune or only_demo:
        return [each for (each,) in db.execute(f"SELECT id FROM main.images WHERE {_NOT_GIVEN}")]
    if not pictures:
        return []
    # A folder's own file of captions may have been indexed by itself, without a look at pictures.
    listed = f"{_NOT_GIVEN} AND source = ? AND path NOT IN (SELECT path FROM pictures)"
    folders = {seen.folder for seen in pictures}
    within = (path for path in given.paths if not folders.isdisjoint(path.parents))
    rows = (pair for path in within for pair in records.where(db, listed, path))
    deleted = [at for at, record in rows if record.image.path and is_gone(record.image.path)]
    return deleted + vanished(Album(db).indexed(_NOT_GIVEN), pictures)


def count_moved(db: sqlite3.Connection, gone: list[int]) -> int:
    """Return how many of the images that go come back as new ones, with the same picture."""
    old = "SELECT digest FROM main.images JOIN pictures USING (path) WHERE id = ?"
    new = "SELECT digest FROM staged.images JOIN pictures USING (path)"
    new += " WHERE id NOT IN (SELECT id FROM main.images)"
    left = Counter(row for image_id in gone for row in db.execute(old, [image_id]))
    return (left & Counter(db.execute(new))).total() if left else 0
