"""A folder of pictures, with the descriptions that files beside them give."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sgret.errors import SourceError
from sgret.files import read_text
from sgret.index.images import PICTURE_ENDINGS, Description, Image, exists
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Entry, Skipped, fault
from sgret.index.sources.listings import listed_images
from sgret.index.sources.source import Given, Source
from sgret.index.sources.xmp import xmp_texts
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS

_SIDECARS = (".txt", ".caption", ".xmp")
_HUGGING_FACE = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
_LISTING = re.compile(
    r"(metadata|results|.*(caption|description).*)\.(jsonl?|[ct]sv|txt|parquet)|.*\.token(\.txt)?",
    re.IGNORECASE,
)
# Thumbnails and wastebaskets that systems keep beside pictures, and sgret's own files.
_CLUTTER = re.compile(
    r"\..*|@eaDir|__MACOSX|#recycle|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini", re.IGNORECASE
)
_MAX_SIDECAR_BYTES = 10 * MAX_DESCRIPTION_CHARACTERS


def read_folder(folder: Path, named: Named, source: Source) -> None:
    """Note the pictures in and below `folder`, named by their paths from it."""
    described: dict[Path, list[Description]] = {}
    listings = []
    for parent, names in _walk(folder, source.skipped):
        pictures = [name for name in names if name.lower().endswith(PICTURE_ENDINGS)]
        owners = defaultdict(list)
        for name in pictures:
            described[parent / name] = []
            for stem in (name, name.rpartition(".")[0]):
                owners[stem.lower()].append(parent / name)
        for path in (parent / name for name in sorted(set(names).difference(pictures))):
            if path.suffix.lower() in _SIDECARS and path.stem.lower() in owners:
                descriptions = _sidecar(path, source.skipped)
                for picture in _nearest(path, owners[path.stem.lower()]):
                    described[picture] += descriptions
            elif _LISTING.fullmatch(path.name):
                listings.append(path)
            else:
                source.skipped.append(Skipped(str(path), "Not a picture or a picture's text."))
    listed = [image for path in listings for image in _listed(path, named, source.skipped)]
    if not described and not listed:
        raise SourceError(f"{folder} has no pictures. If it is on a drive, is that plugged in?")
    for place, image in listed:
        if image.path and (path := Path(os.path.normpath(image.path))) in described:
            described[path] += image.descriptions
        elif not described or not image.path or exists(image.path):
            source.add(image, folder)
        else:
            source.skipped.append(Skipped(place, f"The folder has no picture {image.name}."))
    for path, descriptions in described.items():
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
        source.pictures.append(Given(Image(name, tuple(descriptions), path), folder))


def _walk(folder: Path, skipped: list[Skipped]) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder with its plain files. A link to a folder is followed once."""
    seen: set[str] = set()

    def failed(error: OSError) -> None:
        skipped.append(Skipped(error.filename, f"{error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=failed, followlinks=True):
        real = os.path.realpath(parent)
        # A link into the folder leads to pictures that are found by their own paths.
        again = real in seen or (real != parent and Path(real).is_relative_to(folder))
        if again or {"index.sqlite", "writer.lock"} <= set(names):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        files = {name: exists(Path(parent, name)) for name in names if not _CLUTTER.fullmatch(name)}
        for name in (name for name, plain in files.items() if not plain):
            skipped.append(Skipped(str(Path(parent, name)), "A broken link, or no plain file."))
        yield Path(parent), sorted(name for name, plain in files.items() if plain)


def _nearest(sidecar: Path, pictures: list[Path]) -> list[Path]:
    """Of `a.jpg` and `A.jpg`, `a.txt` describes only the first."""
    return [each for each in pictures if sidecar.stem in (each.stem, each.name)] or pictures


def _sidecar(path: Path, skipped: list[Skipped]) -> list[Description]:
    """Return a description for each line, or those of an XMP file."""
    try:
        if path.stat().st_size > _MAX_SIDECAR_BYTES:
            raise SourceError(f"It is larger than the limit of {_MAX_SIDECAR_BYTES:,} bytes.")
        text = read_text(path)
        texts = xmp_texts(text) if path.suffix.lower() == ".xmp" else text.splitlines()
        descriptions = [Description(line) for line in texts if line.strip()]
        if reason := fault(Entry("", "its picture", descriptions, ())):
            raise SourceError(reason)
    except (SourceError, OSError) as error:
        skipped.append(Skipped(str(path), _without(path, error)))
        return []
    return descriptions


def _listed(path: Path, named: Named, skipped: list[Skipped]) -> Iterator[tuple[str, Image]]:
    """Yield a caption file's images. One that was only named like such a file is passed over."""
    known = path.name in _HUGGING_FACE
    try:
        for item in listed_images(path, None, named):
            known = True
            if isinstance(item, Skipped):
                skipped.append(item)
            else:
                yield item
    except SourceError as error:
        if known:
            raise
        skipped.append(Skipped(str(path), _without(path, error)))


def _without(path: Path, error: Exception) -> str:
    reason = str(error).replace(f"{path} is", "It is").removeprefix(str(path)).lstrip(",: ")
    return reason[:1].upper() + reason[1:]
