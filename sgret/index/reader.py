"""Reading an index while it may be updated."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sgret.errors import StorageError
from sgret.index import state, store
from sgret.index.catalog import Catalog
from sgret.index.tables import damaged_files


class IndexChanged(Exception):  # Never leaves the library: the caller starts again.
    """The index was updated after its tables were taken."""


class IndexReader:
    """Hands out the current tables, and the database in the state that belongs to them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._file = store.identity(self.folder)
        self._db = store.connect_reader(folder)
        self._lock = threading.RLock()
        self.settings: dict[str, str] = {}
        self._catalog = self.catalog()

    def catalog(self) -> Catalog:
        """Return the tables of the last finished build."""
        with self._lock, store.storage_errors(self.folder):
            self._follow()
            while (saved := store.settings(self._db))["tables"] != self.settings.get("tables"):
                try:
                    self._catalog, self.settings = state.load_catalog(self.folder, saved), saved
                except StorageError:
                    if store.settings(self._db)["tables"] == saved["tables"]:
                        raise
            return self._catalog

    @contextmanager
    def database(self, catalog: Catalog) -> Iterator[sqlite3.Connection]:
        """Hold the database still. Raise `IndexChanged` if `catalog` is no longer its own."""
        with self._lock, store.storage_errors(self.folder):
            self._follow()
            self._db.execute("BEGIN")
            try:
                current = store.settings(self._db)["tables"] == self.settings["tables"]
                if not current or catalog is not self._catalog:
                    raise IndexChanged
                yield self._db
            finally:
                self._db.rollback()

    def check(self) -> None:
        """Raise if a search table is not as it was written. This reads them all."""
        names = state.segment_names(self.settings)
        if any(damaged_files(self.folder / name) for name in names):
            raise state.damaged(self.folder)

    def close(self) -> None:
        """Close the database."""
        with self._lock:
            self._db.close()
            self._catalog = Catalog([])

    def _follow(self) -> None:
        """Connect again if need be, as to an index that was built anew, once it is finished."""
        if (file := store.identity(self.folder)) != self._file:
            self._db.cursor()  # Raises if this reader was closed.
            with suppress(StorageError):
                old, self._db, self._file = self._db, store.connect_reader(self.folder), file
                old.close()
