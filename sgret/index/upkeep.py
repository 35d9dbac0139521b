"""Taking images out of an index, and out of its files."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from sgret.errors import StorageError
from sgret.index import records, segments, state, store
from sgret.index.changes import Changes
from sgret.index.memo import Memo
from sgret.index.pictures import album
from sgret.index.workers import Workers
from sgret.options import DEFAULT_INDEX, StrPath
from sgret.progress import Progress, silent

_SENTENCES = "SELECT value FROM main.descriptions, json_each(sentences)"


def remove_images(
    names: Iterable[StrPath],
    index: StrPath = DEFAULT_INDEX,
    *,
    parser: StrPath | None = None,
    encoder: StrPath | None = None,
    progress: Progress = silent,
) -> int:
    """Remove the images with these names or paths, and return their number.

    If a name is unknown or ambiguous, nothing is removed. No picture is touched.
    """
    if isinstance(names, str):
        raise TypeError("`names` is a list of names.")
    folder = Path(index)
    store.connect_reader(folder).close()
    with store.writer(folder) as db:
        ids = {records.find(db, os.fspath(name)) for name in names}
        changes = Changes(db)
        changes.remove(ids)
        workers = Workers.load(folder, store.settings(db), parser, encoder)
        segments.update(db, folder, changes, Memo(db, workers, progress))
        db.commit()
    return len(ids)


def compact_index(
    index: StrPath = DEFAULT_INDEX,
    *,
    parser: StrPath | None = None,
    encoder: StrPath | None = None,
    progress: Progress = silent,
) -> None:
    """Erase from the files all that only removed and replaced descriptions had."""
    folder = Path(index)
    store.connect_reader(folder).close()
    with store.writer(folder) as db:
        workers = Workers.load(folder, store.settings(db), parser, encoder)
        segments.update(db, folder, Changes(db), Memo(db, workers, progress), thorough=True)
        terms = json.dumps(state.load_catalog(folder, store.settings(db)).terms)
        db.execute(f"DELETE FROM parses WHERE text NOT IN ({_SENTENCES})")
        db.execute(
            "DELETE FROM vectors WHERE text NOT IN (SELECT text FROM parses) "
            "AND text NOT IN (SELECT value FROM json_each(?))",
            [terms],
        )
        unfinished = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'parses_*'"
        for (name,) in db.execute(unfinished).fetchall():
            db.execute(f'DELETE FROM "{name}" WHERE text NOT IN (SELECT text FROM parses)')
        db.executescript(album.FORGET_UNUSED)
        db.execute("VACUUM")
        if db.execute("PRAGMA main.wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StorageError(f"A long query is still reading {folder}. Compact it again later.")
