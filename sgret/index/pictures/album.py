"""What the index knows of pictures' content, so that each is read and captioned once."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sgret.errors import PictureError
from sgret.index.images import Description
from sgret.parallel import on_threads
from sgret.progress import Progress

SCHEMA = """
CREATE TABLE pictures (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, texts TEXT NOT NULL
);
CREATE INDEX pictures_by_stamp ON pictures (stamp);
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


class Content(NamedTuple):
    digest: str  # Of the file's bytes.
    texts: list[str]  # Its own descriptions.


class Album:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def contents(
        self, paths: Sequence[Path], progress: Progress
    ) -> Iterator[Content | PictureError]:
        """Yield what is in each picture. A file is opened only if it may have changed."""
        looks = on_threads(_looked_into, map(self._recalled, paths))
        for done, (path, (stamp, content)) in enumerate(zip(paths, looks, strict=True), 1):
            if isinstance(content, Content):
                row = os.fsencode(path), stamp, content.digest, json.dumps(content.texts)
                self._db.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?, ?, ?)", row)
            if done % _COMMIT_EVERY == 0 or done == len(paths):
                self._db.commit()
                progress("Reading pictures", done, len(paths))
            yield content

    def caption(self, column: str, digest: str) -> tuple[str, Description] | None:
        """Return the pixels' digest and the caption, by the file's `digest` or by its `pixels`."""
        query = f"SELECT pixels, text, model FROM captions WHERE {column} = ?"
        found = self._db.execute(query, [digest]).fetchone()
        return found and (found[0], Description(found[1], model=found[2]))

    def keep_caption(self, digest: str, pixels: str, caption: Description) -> None:
        """Store a model's caption at once."""
        with self._db:
            row = digest, pixels, caption.text, caption.model
            self._db.execute("INSERT OR REPLACE INTO captions VALUES (?, ?, ?, ?)", row)

    def _recalled(self, path: Path) -> tuple[Path, str, Content | None]:
        """A stamp outlasts a move of the folder, and no edit."""
        try:
            s = path.stat()
        except OSError:
            return path, "", None
        stamp = ascii((path.name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino))
        query = "SELECT digest, texts FROM pictures WHERE stamp = ?"
        found = self._db.execute(query, [stamp]).fetchone()
        return path, stamp, found and Content(found[0], json.loads(found[1]))


def _looked_into(
    recalled: tuple[Path, str, Content | None],
) -> tuple[str, Content | PictureError]:
    from sgret.index.pictures.embedded import embedded_texts

    path, stamp, content = recalled
    try:
        if content is None:
            texts = embedded_texts(path)
            with path.open("rb") as file:
                content = Content(hashlib.file_digest(file, "sha256").hexdigest(), texts)
    except PictureError as error:
        return stamp, error
    except OSError as error:
        return stamp, PictureError(f"It cannot be read: {error.strerror}.")
    return stamp, content
