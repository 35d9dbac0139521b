"""A folder of pictures, with the descriptions that files in it give."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sgret.errors import SourceError
from sgret.files import is_clutter
from sgret.index.images import PICTURE_ENDINGS, Description, exists, not_among
from sgret.index.sources.columns import Named, NoColumnsError
from sgret.index.sources.entries import Skipped, skipped_file
from sgret.index.sources.listings import listed_images
from sgret.index.sources.sidecars import described_name, read_sidecar
from sgret.index.sources.source import Picture, Source
from sgret.options import INDEX_DATABASE

OTHER_KIND = "Not a kind of file that sgret reads."
_HUGGING_FACE = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
_LISTING = re.compile(
    r"(metadata|results|.*(caption|description).*)\.(jsonl?|[ct]sv|txt|parquet)"
    r"|.*(?<!lemma)\.token(\.txt)?",
    re.IGNORECASE,
)


def read_folder(folder: Path, named: Named, source: Source) -> None:
    """Note the pictures in and below `folder`, and add what its files of captions say."""
    pictures: list[Picture] = []
    listings: list[tuple[Path, Path]] = []
    for within, real, names in _walk(folder, source.skipped):
        described, others = _with_sidecars(real, names, source.skipped)
        for name, descriptions in described.items():
            pictures.append(Picture(_shown(within / name), real / name, folder, descriptions))
        for name in others:
            if _LISTING.fullmatch(name):
                listings.append((within, real / name))
            else:
                source.skipped.append(Skipped(str(real / name), OTHER_KIND))
    spelt = {_loosely(picture.path): picture.path for picture in pictures} if listings else {}
    added = [_add_listing(path, within, spelt, named, source) for within, path in listings]
    if not pictures and not any(added):
        raise SourceError(f"{folder} has no pictures. If it is on a drive, is that plugged in?")
    source.pictures += pictures


def _walk(folder: Path, skipped: list[Skipped]) -> Iterator[tuple[Path, Path, list[str]]]:
    """Yield each folder's path from the top, its real path and its plain files.

    A link to a folder is followed once.
    """
    seen: set[Path] = set()

    def failed(error: OSError) -> None:
        skipped.append(Skipped(error.filename, f"{error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=failed, followlinks=True):
        real = Path(os.path.realpath(parent))
        # A link into the folder leads to pictures that are found by their own paths.
        again = real in seen or (str(real) != parent and real.is_relative_to(folder))
        if again or (INDEX_DATABASE in names and parent != str(folder)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        plain = {name: exists(real / name) for name in sorted(names) if not is_clutter(name)}
        for name in (name for name in plain if not plain[name]):
            skipped.append(Skipped(str(real / name), "A broken link, or no plain file."))
        yield Path(parent).relative_to(folder), real, [name for name in plain if plain[name]]


def _with_sidecars(
    folder: Path, names: list[str], skipped: list[Skipped]
) -> tuple[dict[str, list[Description]], list[str]]:
    """Return each picture's descriptions from the files beside it, and all other files."""
    described: dict[str, list[Description]] = {}
    owners, loosely, others = defaultdict(list), defaultdict(list), []
    for name in (name for name in names if name.lower().endswith(PICTURE_ENDINGS)):
        described[name] = []
        for stem in (name, name.rpartition(".")[0]):
            owners[stem].append(name)
            loosely[_loosely(stem)].append(name)
    for name in (name for name in names if name not in described):
        stem = described_name(name) or ""
        if not (pictures := owners.get(stem) or loosely.get(_loosely(stem))):
            others.append(name)
            continue
        try:
            descriptions = read_sidecar(folder / name)
        except SourceError as error:
            skipped.append(skipped_file(folder / name, error))
        else:
            for picture in pictures:
                described[picture] += descriptions
    return described, others


def _add_listing(
    path: Path, within: Path, pictures: dict[str, Path], named: Named, source: Source
) -> bool:
    """Add a caption file's rows, for the pictures that are there if any are; say if it had some.

    One that cannot be read is passed over, and then the index keeps what it said before.
    """
    if path in source.paths:
        return True
    try:
        items = list(listed_images(path, None, named))
    except SourceError as error:
        if path.name in _HUGGING_FACE and not isinstance(error, NoColumnsError):
            raise
        source.skipped.append(skipped_file(path, error))
        return False
    source.paths.add(path)
    for item in items:
        if isinstance(item, Skipped):
            source.skipped.append(item)
            continue
        place, image = item
        found = image.path if exists(image.path) else pictures.get(_loosely(image.path))
        if pictures and image.path and not found:
            source.skipped.append(Skipped(place, f"The folder has no picture {image.name}."))
        elif found and (other := source.at(found)) and other.source != path:
            new = not_among(image.descriptions, other.image.descriptions)
            source.add(replace(other.image, descriptions=new), path)
        else:
            name = f"{_shown(within)}/{image.name}" if within.name else image.name
            source.add(replace(image, name=name, path=found or image.path), path)
    return bool(items)


def _shown(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")


def _loosely(name: object) -> str:
    """Return a name as macOS and Windows compare it."""
    return unicodedata.normalize("NFC", str(name)).casefold()
