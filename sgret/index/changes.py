"""The images that a build is to write and remove, held in a temporary database until it ends."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np

from sgret.index import records
from sgret.index.postings import Ints
from sgret.index.records import Record

SENTENCES = "SELECT value FROM staged.descriptions, json_each(sentences)"
_TOUCHED = "SELECT id FROM staged.images UNION ALL SELECT id FROM gone"
_TABLES = (("images", "id"), ("descriptions", "image"))  # Each with its column of image ids.


class Changes:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("ATTACH '' AS staged")
        db.executescript(records.schema("staged"))
        db.execute("CREATE TABLE staged.gone (id INTEGER PRIMARY KEY)")

    def write(self, image_id: int, record: Record) -> None:
        """Add or replace an image."""
        records.write_record(self._db, image_id, record, "staged")

    def remove(self, ids: Iterable[int]) -> None:
        """Take images out."""
        self._db.executemany("INSERT OR IGNORE INTO gone VALUES (?)", ((each,) for each in ids))

    def carry(self, ids: Ints) -> None:
        """Have stored images tabulated again, unless they are being replaced or removed."""
        listed = json.dumps(np.setdiff1d(ids, self.ids()).tolist())
        for table, key in _TABLES:
            self._db.execute(
                f"INSERT INTO staged.{table} SELECT * FROM main.{table} "
                f"WHERE {key} IN (SELECT value FROM json_each(?))",
                [listed],
            )

    def ids(self) -> Ints:
        """Return the ids of all the images that are written or removed."""
        rows = self._db.execute(_TOUCHED)
        return np.fromiter((image_id for (image_id,) in rows), np.int64)

    def sizes(self) -> Ints:
        """Return the id and number of sentences of each image that has any, by name."""
        rows = self._db.execute(
            "SELECT id, sum(json_array_length(sentences)) AS size "
            "FROM staged.images JOIN staged.descriptions ON image = id "
            "GROUP BY id HAVING size ORDER BY name, path"
        )
        return np.fromiter(rows, np.dtype((np.int64, 2)))

    def read(self, ids: Ints) -> Iterator[tuple[int, Record]]:
        """Yield images that are to be written."""
        return ((each, records.read_record(self._db, each, "staged")) for each in ids.tolist())

    def apply(self) -> None:
        """Make the changes, in a transaction that is left open."""
        for table, key in _TABLES:
            self._db.execute(f"DELETE FROM main.{table} WHERE {key} IN ({_TOUCHED})")
            self._db.execute(f"INSERT INTO main.{table} SELECT * FROM staged.{table}")
