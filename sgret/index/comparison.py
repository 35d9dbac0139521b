"""Which given images are new, and which replace stored ones."""

import filecmp
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from sgret.index import records
from sgret.index.changes import Changes
from sgret.index.images import Image, exists, not_among
from sgret.index.pictures.album import Album
from sgret.index.records import Record
from sgret.index.sources.source import Given, Source
from sgret.progress import Progress

_FREE = "AND NOT EXISTS (SELECT 1 FROM given WHERE given.id = images.id)"


def compare(
    db: sqlite3.Connection, source: Source, changes: Changes, progress: Progress
) -> Counter[str]:
    """Note and count the source's new and changed images, and list all their ids in `given`."""
    db.execute("CREATE TEMP TABLE given (id INTEGER NOT NULL UNIQUE)")
    (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM main.images").fetchone()
    counts: Counter[str] = Counter()
    total, in_folders = len(source), {picture.path for picture in source.pictures}
    moved = cache(partial(_has_moved, db, source))
    for done, given in enumerate(source):
        if done % 1000 == 0:
            progress("Reading", done, total)
        image, in_folder = given.image, given.image.path in in_folders
        image_id, stored = next(
            _earlier(db, given, in_folder, source.paths, moved), (last_id + 1, None)
        )
        last_id = max(last_id, image_id)
        if stored and not in_folder:
            image = _with_picture(image, stored.image)
        counts["added" if not stored else "unchanged" if stored.image == image else "replaced"] += 1
        counts["missing"] += image.path is not None and not exists(image.path)
        if not stored or (stored.image, stored.source) != (image, given.source):
            changes.write(image_id, Record.of(image, given.source))
        db.execute("INSERT INTO given VALUES (?)", [image_id])
    progress("Reading", total, total)
    return counts


def _with_picture(image: Image, stored: Image) -> Image:
    """Keep a picture that the file does not find, and what the picture says of itself."""
    if not exists(image.path) and exists(stored.path):
        image = replace(image, path=stored.path)
    own = [d for d in stored.descriptions if d.own and not d.model and image.path == stored.path]
    return replace(image, descriptions=image.descriptions + not_among(own, image.descriptions))


def _earlier(
    db: sqlite3.Connection,
    given: Given,
    in_folder: bool,
    sources: set[Path],
    moved: Callable[[Path], bool],
) -> Iterator[tuple[int, Record]]:
    """Yield the stored images that `given` can be a new version of, the surest first.

    A picture of a folder is known by its path, and any other image by its name.
    """
    image, album = given.image, Album(db)
    # SQLite looks up the column that has no plus.
    same = "path = ? AND +name = ?" if image.path else "+path IS ? AND name = ?"
    yield from records.where(db, f"{same} {_FREE}", image.path, image.name)
    if image.path and (in_folder or album.in_folder(image.path)):
        yield from records.where(db, f"path = ? {_FREE}", image.path)
    if in_folder and given.source.is_dir():
        return
    yield from records.where(db, f"name = ? AND source = ? {_FREE}", image.name, given.source)
    for image_id, stored in records.where(db, f"name = ? {_FREE}", image.name):
        seen = stored.image.path and album.in_folder(stored.image.path)
        if stored.source not in sources and not seen and _one_picture(stored, given, moved):
            yield image_id, stored


def _one_picture(stored: Record, given: Given, moved: Callable[[Path], bool]) -> bool:
    """Say whether two files' images of one name can be of the same picture."""
    old, new = stored.image.path, given.image.path
    if old and exists(old):
        if new and exists(new):
            return filecmp.cmp(old, new, shallow=False)
        return stored.source.parent == given.source.parent
    return not exists(new) or exists(stored.source) or moved(stored.source)


def _has_moved(db: sqlite3.Connection, source: Source, old: Path) -> bool:
    """Tell a file that moved from one on an unplugged drive, by a description that came along."""
    return any(
        not set(stored.image.descriptions).isdisjoint(image.descriptions)
        for image, _ in source
        for _, stored in records.where(db, "name = ? AND source = ?", image.name, old)
    )
