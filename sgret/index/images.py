"""Described images, as sources give them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sgret.parsing.text import fold

_ENDINGS = ".jpg .jpeg .jpe .jfif .png .webp .avif .heic .heif .hif .tif .tiff .gif .bmp"
PICTURE_ENDINGS = tuple(_ENDINGS.split())

Box = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True, slots=True)
class Description:
    """A caption, or the text about one region."""

    text: str
    box: Box | None = None
    model: str | None = None  # The model that wrote it, if sgret had one do so.
    own: bool = False  # From the picture or a file beside it, and not from a list of captions.


@dataclass(frozen=True, slots=True)
class Image:
    """An image's name, its descriptions, and where its picture should be."""

    name: str
    descriptions: tuple[Description, ...]
    path: Path | None = None


def not_among(new: Iterable[Description], had: Iterable[Description]) -> tuple[Description, ...]:
    """Return the descriptions whose text is new, each once."""
    known: dict[str, Description | None] = dict.fromkeys(
        fold(description.text) for description in had
    )
    return tuple(d for d in new if known.setdefault(fold(d.text), d) is d)


def exists(path: Path | None) -> bool:
    """Say whether a picture is there. A name that no file could have is simply not."""
    return path is not None and os.path.isfile(path)  # noqa: PTH113 (Path.is_file can raise.)


def in_real_folder(path: Path) -> Path:
    """Return the one path by which a picture is known, whichever links lead to its folder."""
    return Path(os.path.realpath(path.parent), path.name)
