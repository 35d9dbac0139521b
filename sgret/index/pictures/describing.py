"""Completing a source's images with what their pictures hold, or else with a model's captions."""

import sqlite3
from dataclasses import replace
from pathlib import Path

from sgret.errors import PictureError
from sgret.index import records
from sgret.index.images import Description, Image, not_among
from sgret.index.pictures.album import Album, Seen
from sgret.index.pictures.captioning import Captioning
from sgret.index.pictures.vanished import is_gone
from sgret.index.sources.source import Given, Picture, Source
from sgret.progress import Progress


def describe(
    source: Source, db: sqlite3.Connection, captioning: Captioning, progress: Progress
) -> list[Seen]:
    """Add the folders' pictures to `source`, and describe what has no description.

    Return those of the folders' pictures that could be read.
    """
    album, pictures = Album(db), source.pictures + source.bare_pictures()
    before = list(album.indexed("source != folder")) if source.pictures else []
    looks = list(album.look(pictures, progress))
    origins = _origins(before, [seen for seen in looks if isinstance(seen, Seen)])
    wanting: list[tuple[Picture, Seen]] = []
    for picture, seen in zip(pictures, looks, strict=True):
        if not source.at(picture.path) and (kept := _listed_before(db, source, picture, origins)):
            source.add(*kept)
        tags = (
            [Description(text, own=True) for text in seen.texts] if isinstance(seen, Seen) else []
        )
        if _add(source, picture, [*picture.descriptions, *tags]):
            continue
        if isinstance(seen, PictureError):
            source.drop(picture.path, str(seen))
        elif known := album.caption("digest", seen.digest):
            _add(source, picture, [known])
        else:
            wanting.append((picture, seen))
    captions = captioning.run([seen for _, seen in wanting], progress)
    for caption, (picture, _) in zip(captions, wanting, strict=False):
        if isinstance(caption, PictureError):
            source.drop(picture.path, str(caption))
        else:
            _add(source, picture, [caption])
    return [seen for seen in looks[: len(source.pictures)] if isinstance(seen, Seen)]


def _add(source: Source, picture: Picture, more: list[Description]) -> bool:
    """Give a picture the descriptions that it lacks, and say whether it now has any."""
    image, origin = source.at(picture.path) or (
        Image(picture.name, (), picture.path),
        picture.folder,
    )
    new = replace(image, descriptions=not_among(more, image.descriptions))
    return source.add(new, origin) or bool(image.descriptions)


def _origins(before: list[tuple[int, Seen]], now: list[Seen]) -> dict[Path, Path | None]:
    """Return where each moved picture was; None for a new one in the place of one that moved."""
    digests = {seen.path: seen.digest for seen in now}
    old = {seen.path: seen.digest for _, seen in before}
    left = {
        digest: path
        for path, digest in old.items()
        if (digests[path] != digest if path in digests else is_gone(path))
    }
    moved = left.keys() & set(digests.values())
    return {
        path: left.get(digest)
        for path, digest in digests.items()
        if old.get(path) != digest and (digest in left or old.get(path) in moved)
    }


def _listed_before(
    db: sqlite3.Connection, source: Source, picture: Picture, origins: dict[Path, Path | None]
) -> Given | None:
    """Return what a file that has not been read now said of this picture, here or where it was."""
    origin = origins.get(picture.path, picture.path)
    for _, record in records.where(db, "path = ? AND source != ?", origin, picture.folder):
        listed = tuple(each for each in record.image.descriptions if not each.own)
        deleted = record.source.is_relative_to(picture.folder) and is_gone(record.source)
        if listed and record.source not in source.paths and not deleted:
            name = record.image.name if origin == picture.path else picture.name
            return Given(Image(name, listed, picture.path), record.source)
    return None
