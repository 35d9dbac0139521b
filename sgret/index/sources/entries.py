"""What the readers of all formats yield."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sgret.errors import InputError
from sgret.index.images import Description
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check

_MAX_NAME_CHARACTERS = 4096


class Entry(NamedTuple):
    """What one record says of one image."""

    place: str
    name: str
    descriptions: list[Description]
    pictures: tuple[str, ...]  # Where the picture may be, from the pictures' folder.


class Skipped(NamedTuple):
    """A row or a file that gave nothing, and why."""

    place: str
    reason: str


Entries = Iterator[Entry | Skipped]


def fault(entry: Entry) -> str | None:
    """Return why an entry cannot be indexed; None if it can."""
    try:
        check(entry.name, "image's name", _MAX_NAME_CHARACTERS)
        for description in entry.descriptions:
            if text := description.text.strip():
                check(text, f"description of {entry.name}", MAX_DESCRIPTION_CHARACTERS)
            check(description.model or "-", "model's name", _MAX_NAME_CHARACTERS)
            if not all(map(math.isfinite, description.box or ())):
                return f"A box of {entry.name} is not four finite numbers."
    except InputError as error:
        return str(error)
    return None


def or_skipped(entry: Entry) -> Entry | Skipped:
    """Return an entry, or its fault, for sources whose rows stand alone."""
    return Skipped(entry.place, reason) if (reason := fault(entry)) else entry


def skipped_file(path: object, error: Exception) -> Skipped:
    """Return a file that was passed over, with its error's message less its name."""
    reason = str(error).replace(f"{path} is", "It is").removeprefix(str(path)).lstrip(",: ")
    return Skipped(str(path), reason[:1].upper() + reason[1:])
