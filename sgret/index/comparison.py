"""Which given images are new, which replace stored ones, and which stored ones have gone."""

import filecmp
import os
import sqlite3
from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sgret.index import records
from sgret.index.changes import Changes
from sgret.index.images import exists
from sgret.index.records import Record, in_folder
from sgret.index.sources.source import Given, Source
from sgret.progress import Progress

_NOT_GIVEN = "main.images WHERE id NOT IN (SELECT id FROM given)"
_UNSEEN_PICTURES = (
    f"SELECT id, path, digest FROM pictures JOIN (SELECT * FROM {_NOT_GIVEN}) USING (path)"
)


def compare(
    db: sqlite3.Connection, source: Source, changes: Changes, prune: bool, progress: Progress
) -> Counter[str]:
    """Note and count the changes that `source` calls for, and list its images' ids in `given`."""
    db.execute("CREATE TEMP TABLE given (id INTEGER NOT NULL UNIQUE)")
    (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM main.images").fetchone()
    counts: Counter[str] = Counter()
    total = len(source)
    for done, given in enumerate(source):
        if done % 1000 == 0:
            progress("Reading", done, total)
        image, found = given.image, exists(given.image.path)
        image_id, stored = _earlier(db, given, source.paths) or (last_id + 1, None)
        last_id = max(last_id, image_id)
        if stored and not found and (found := exists(stored.image.path)):
            image = replace(image, path=stored.image.path)
        counts["added" if not stored else "unchanged" if stored.image == image else "replaced"] += 1
        counts["missing"] += not found
        if not stored or (stored.image, stored.source) != (image, given.source):
            changes.write(image_id, Record.of(image, given.source))
        db.execute("INSERT INTO given VALUES (?)", [image_id])
    progress("Reading", total, total)
    if prune:
        gone = [image_id for (image_id,) in db.execute(f"SELECT id FROM {_NOT_GIVEN}")]
    else:
        gone = _vanished(db, source) if source.pictures else []
    changes.remove(gone)
    return counts + Counter(removed=len(gone))


def _earlier(
    db: sqlite3.Connection, given: Given, sources: list[Path]
) -> tuple[int, Record] | None:
    """Return the stored image that `given` is a new version of, if any.

    A folder's picture is known by its path, and any other image by its name.
    """
    image, by_folder = given.image, in_folder(*given)
    found = records.named(db, image.name) | (records.showing(db, image.path) if image.path else {})
    taken = "SELECT 1 FROM given WHERE id = ?"
    free = [(at, each) for at, each in found.items() if not db.execute(taken, [at]).fetchone()]
    namesakes = [pair for pair in free if pair[1].image.name == image.name]
    listed = [] if by_folder else [pair for pair in namesakes if not pair[1].from_folder]
    by_path = namesakes + [pair for pair in free if by_folder or pair[1].from_folder]
    choices = chain(
        (pair for pair in by_path if pair[1].image.path == image.path),
        (pair for pair in listed if pair[1].source == given.source),
        (p for p in listed if p[1].source not in sources and _one_picture(p[1], given)),
    )
    return next(choices, None)


def _one_picture(stored: Record, given: Given) -> bool:
    """Say whether two files' images of one name can be of the same picture."""
    old, new = stored.image.path, given.image.path
    if old and exists(old):
        if new and exists(new):
            return filecmp.cmp(old, new, shallow=False)
        return stored.source.parent == given.source.parent
    if exists(new) and not exists(stored.source):  # A folder that moved, or an unplugged drive.
        return not set(stored.image.descriptions).isdisjoint(given.image.descriptions)
    return True


def _vanished(db: sqlite3.Connection, source: Source) -> list[int]:
    """Return the images whose pictures were deleted from the given folders, or moved into them."""
    folders = tuple({os.fsencode(given.source / "_")[:-1] for given in source.pictures})
    paths = {os.fsencode(given.image.path or "") for given in source.pictures}
    present = {d for path, d in db.execute("SELECT path, digest FROM pictures") if path in paths}
    return [
        image_id
        for image_id, path, digest in db.execute(_UNSEEN_PICTURES)
        if (path.startswith(folders) or digest in present) and _is_gone(path)
    ]


def _is_gone(path: bytes) -> bool:
    """A picture that is only out of reach, as in a locked folder, is not."""
    try:
        os.stat(path)  # noqa: PTH116
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
