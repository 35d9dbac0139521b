"""Completing a source's images with what their pictures hold, or else with a model's captions."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from sgret.errors import PictureError
from sgret.index import records
from sgret.index.images import Description, exists
from sgret.index.pictures.album import Album, Content
from sgret.index.sources.source import Given, Source
from sgret.parallel import on_threads
from sgret.parsing.text import fold
from sgret.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

    from sgret.index.pictures.captioner import Captioner

_CAPTIONED_SIDE = 768


def describe(
    source: Source,
    db: sqlite3.Connection,
    load_captioner: "Callable[[], Captioner] | None",
    progress: Progress,
) -> int:
    """Add the folders' pictures to `source`, and describe what has no description.

    Return the number of pictures that the model was run on.
    """
    album = Album(db)
    in_folders = {given.image.path for given in source.pictures}
    bare = [g for g in source.undescribed() if g.image.path not in in_folders]
    pictures = source.pictures + [given for given in bare if exists(given.image.path)]
    paths = [given.image.path for given in pictures if given.image.path]
    wanting = []
    for given, path, content in zip(pictures, paths, album.contents(paths, progress), strict=True):
        own = map(Description, content.texts if isinstance(content, Content) else ())
        if _add(source, db, given, path, [*given.image.descriptions, *own]):
            continue
        if isinstance(content, PictureError):
            source.drop(path, str(content))
        elif known := album.caption("digest", content.digest):
            _add(source, db, given, path, [known[1]])
        else:
            wanting.append((given, path, content.digest))
    if not wanting or not load_captioner:
        return 0
    captioning = _Captioning(album, cache(load_captioner))
    progress("Captioning", 0, len(wanting))
    captions = captioning.run([(path, digest) for _, path, digest in wanting])
    for done, ((given, path, _), caption) in enumerate(zip(wanting, captions, strict=True), 1):
        if isinstance(caption, PictureError):
            source.drop(path, str(caption))
        else:
            _add(source, db, given, path, [caption])
        progress("Captioning", done, len(wanting))
    return captioning.count


def _add(
    source: Source, db: sqlite3.Connection, given: Given, path: Path, more: list[Description]
) -> bool:
    """Give a picture the descriptions that it lacks, and say whether it now has any.

    What a file of descriptions said of it stays, with that file's name for it.
    """
    listed = source.at(path)
    if not listed:
        stored = records.showing(db, path).values()
        for record in (r for r in stored if not r.from_folder and r.source not in source.paths):
            written = tuple(d for d in record.image.descriptions if not d.model)
            listed = Given(replace(record.image, descriptions=written), record.source)
            source.add(*listed)
            break
    had = {fold(d.text) for d in listed.image.descriptions} if listed else set()
    new = {fold(d.text): d for d in reversed(more) if fold(d.text) not in had}
    image, origin = listed or given
    return source.add(replace(image, descriptions=(*reversed(new.values()),)), origin) or bool(had)


class _Captioning:
    def __init__(self, album: Album, captioner: "Callable[[], Captioner]") -> None:
        self._album, self._captioner, self.count = album, captioner, 0

    def run(self, files: Sequence[tuple[Path, str]]) -> Iterator[Description | PictureError]:
        """Yield a caption for each path and digest. Equal pixels share one, whatever their tags."""
        loaded = zip(files, on_threads(_loaded, (path for path, _ in files)), strict=True)
        size = 1
        while batch := list(islice(loaded, size)):
            good = {each[0]: each[1] for _, each in batch if not isinstance(each, PictureError)}
            known = {p: found[1] for p in good if (found := self._album.caption("pixels", p))}
            if new := {pixels: picture for pixels, picture in good.items() if pixels not in known}:
                captioner = self._captioner()
                texts = captioner.describe(list(new.values()))
                known |= {
                    p: Description(t, model=captioner.name) for p, t in zip(new, texts, strict=True)
                }
                self.count, size = self.count + len(new), captioner.step
            for (_, digest), each in batch:
                if not isinstance(each, PictureError):
                    self._album.keep_caption(digest, each[0], known[each[0]])
            yield from (e if isinstance(e, PictureError) else known[e[0]] for _, e in batch)


def _loaded(path: Path) -> "tuple[str, Picture] | PictureError":
    from sgret.index.pictures.opening import load

    try:
        picture = load(path, _CAPTIONED_SIDE)
    except PictureError as error:
        return error
    return hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).hexdigest(), picture
