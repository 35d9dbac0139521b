"""What the index knows of pictures' content, so that each is read and captioned once."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sgret.errors import PictureError, cause
from sgret.index.images import Description
from sgret.index.sources.source import Picture
from sgret.parallel import on_threads
from sgret.progress import Progress

SCHEMA = """
CREATE TABLE pictures (
    path BLOB PRIMARY KEY,
    folder BLOB NOT NULL,
    device TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    texts TEXT NOT NULL
);
CREATE INDEX pictures_by_stamp ON pictures (stamp);
CREATE INDEX pictures_by_digest ON pictures (digest);
CREATE TABLE captions (
    digest TEXT PRIMARY KEY, pixels TEXT NOT NULL, text TEXT NOT NULL, model TEXT NOT NULL
);
CREATE INDEX captions_by_pixels ON captions (pixels);
"""
FORGET_UNUSED = """
DELETE FROM pictures WHERE path NOT IN (SELECT path FROM images WHERE path IS NOT NULL);
DELETE FROM captions WHERE digest NOT IN (SELECT digest FROM pictures);
"""
_COMMIT_EVERY = 200


class Seen(NamedTuple):
    """A picture as it was when it was last looked into."""

    path: Path
    folder: Path  # The source that it was found in, or its own path if a file named it.
    device: str
    stamp: str  # Outlasts a move of its folder, and no edit.
    digest: str  # Of the file's bytes.
    texts: list[str]  # The descriptions in its tags.


class Album:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def look(
        self, pictures: Sequence[Picture], progress: Progress
    ) -> Iterator[Seen | PictureError]:
        """Yield what is in each picture. A file is opened only if it may have changed."""
        for done, seen in enumerate(on_threads(_read, map(self._recalled, pictures)), 1):
            if isinstance(seen, Seen):
                row = *map(os.fsencode, seen[:2]), *seen[2:5], json.dumps(seen.texts)
                self._db.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?, ?, ?, ?, ?)", row)
            if done % _COMMIT_EVERY == 0 or done == len(pictures):
                self._db.commit()
                progress("Reading pictures", done, len(pictures))
            yield seen

    def in_folder(self, path: Path) -> bool:
        """Say whether a picture was found by reading a folder."""
        query = "SELECT 1 FROM pictures WHERE path = ? AND folder != path"
        return bool(self._db.execute(query, [os.fsencode(path)]).fetchone())

    def indexed(self, condition: str, *values: object) -> Iterator[tuple[int, Seen]]:
        """Yield the images that meet a condition in SQL, each id with its picture."""
        query = (
            f"SELECT id, pictures.* FROM pictures JOIN main.images USING (path) WHERE {condition}"
        )
        return ((row[0], _seen(*row[1:])) for row in self._db.execute(query, values))

    def caption(self, key: Literal["digest", "pixels"], digest: str) -> Description | None:
        """Return a model's caption, by the digest of the file or of its pixels."""
        query = f"SELECT text, model FROM captions WHERE {key} = ?"
        found = self._db.execute(query, [digest]).fetchone()
        return Description(found[0], model=found[1], own=True) if found else None

    def keep_caption(self, digest: str, pixels: str, caption: Description) -> None:
        """Store a model's caption at once."""
        with self._db:
            row = digest, pixels, caption.text, caption.model
            self._db.execute("INSERT OR REPLACE INTO captions VALUES (?, ?, ?, ?)", row)

    def _recalled(self, picture: Picture) -> Seen | PictureError:
        """Return what is known of a picture, with no digest if it must be read."""
        try:
            s = picture.path.stat()
        except OSError as error:
            return PictureError(f"It cannot be read: {cause(error)}.")
        stamp = ascii((picture.path.name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino))
        query = "SELECT digest, texts FROM pictures WHERE stamp = ?"
        digest, texts = self._db.execute(query, [stamp]).fetchone() or ("", "[]")
        return Seen(picture.path, picture.folder, str(s.st_dev), stamp, digest, json.loads(texts))


def _seen(path: bytes, folder: bytes, device: str, stamp: str, digest: str, texts: str) -> Seen:
    places = Path(os.fsdecode(path)), Path(os.fsdecode(folder))
    return Seen(*places, device, stamp, digest, json.loads(texts))


def _read(seen: Seen | PictureError) -> Seen | PictureError:
    if isinstance(seen, PictureError) or seen.digest:
        return seen
    from sgret.index.pictures.embedded import embedded_texts

    try:
        texts = embedded_texts(seen.path)
        with seen.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except PictureError as error:
        return error
    except OSError as error:
        return PictureError(f"It cannot be read: {cause(error)}.")
    return seen._replace(digest=digest, texts=texts)
