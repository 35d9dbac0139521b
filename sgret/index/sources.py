"""From a file of descriptions to images."""

import math
from dataclasses import dataclass
from pathlib import Path

from sgret.errors import InputError, SourceError
from sgret.files import read_records
from sgret.index.formats import Entry, entries
from sgret.index.images import Description, Image, exists
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check

DEMO = Path(__file__).parents[1] / "demo" / "captions.jsonl"
_MAX_NAME_CHARACTERS = 4096


@dataclass(frozen=True, slots=True)
class Source:
    """The images of one file, in its order."""

    path: Path
    images: tuple[Image, ...]
    blank_descriptions: int = 0


def read_source(path: Path, pictures: Path | None = None) -> Source:
    """Read a whole source. Its pictures are in the folder `pictures`, or else beside it.

    Records that name the same image add up, and blank descriptions are left out and counted.
    """
    if pictures and not pictures.is_dir():
        raise SourceError(f"The pictures' folder {pictures} does not exist.")
    merged: dict[str, Entry] = {}
    blank = 0
    for place, record in read_records(path):
        for entry in entries(record, place):
            kept = [Description(d.text.strip(), d.box) for d in entry.descriptions]
            kept = [description for description in kept if description.text]
            blank += len(entry.descriptions) - len(kept)
            _check(entry.name, kept, place)
            merged.setdefault(entry.name, entry._replace(descriptions=[])).descriptions.extend(kept)
    if not any(entry.descriptions for entry in merged.values()):
        raise SourceError(f"{path} has no descriptions.")
    folder = (pictures or path.parent).resolve()
    images = (Image(e.name, tuple(e.descriptions), _picture(folder, e)) for e in merged.values())
    return Source(path.resolve(), tuple(images), blank)


def _check(name: str, descriptions: list[Description], place: str) -> None:
    try:
        check(name, "image's name", _MAX_NAME_CHARACTERS)
        for description in descriptions:
            check(description.text, f"description of {name}", MAX_DESCRIPTION_CHARACTERS)
            if not all(map(math.isfinite, description.box or ())):
                raise InputError(f"A box of {name} is not four finite numbers.")
    except InputError as error:
        raise SourceError(f"{place}: {error}") from None


def _picture(folder: Path, entry: Entry) -> Path:
    paths = [folder / name.replace("\\", "/") for name in entry.pictures]
    return next(filter(exists, paths), paths[0])
