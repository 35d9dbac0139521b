"""The images of a file of descriptions, each with the path of its picture."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sgret.errors import SourceError
from sgret.index.images import Image, exists
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Skipped, fault
from sgret.index.sources.recognise import file_entries

# Where published data sets unpack their pictures.
_USUAL = ("images", "Images", "flickr30k_images", "flickr30k-images", "Flicker8k_Dataset")
_COCO_SPLIT = re.compile(r"(train|val|test)20\d\d")


def listed_images(
    path: Path, pictures: Path | None, named: Named
) -> Iterator[tuple[str, Image] | Skipped]:
    """Yield each entry as an image, after its place. Pictures are in `pictures`, or else nearby."""
    folders = [pictures.resolve()] if pictures else _nearby(path)
    real = lru_cache(Path.resolve)
    for entry in file_entries(path, named):
        if isinstance(entry, Skipped):
            yield entry
            continue
        if reason := fault(entry):
            raise SourceError(f"{entry.place}: {reason}")
        paths = [f / name.replace("\\", "/") for f in folders for name in entry.pictures]
        if picture := next(filter(exists, paths), None):
            picture = real(picture.parent) / picture.name
        picture = picture or next(filter(_can_be_a_path, paths), None)
        yield entry.place, Image(entry.name, tuple(entry.descriptions), picture)


def _can_be_a_path(path: Path) -> bool:
    """Under an old locale, a name with other letters than its own cannot."""
    with suppress(UnicodeError):
        return bool(os.fsencode(path))
    return False


def _nearby(path: Path) -> list[Path]:
    folder = next(each for each in path.absolute().parents if each.is_dir()).resolve()
    others = [folder / name for name in _USUAL]
    if split := _COCO_SPLIT.search(path.name):
        others += [folder / split[0], folder.parent / split[0]]
    return [folder, *filter(os.path.isdir, others)]
