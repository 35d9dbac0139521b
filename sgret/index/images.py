"""Described images, as sources give them."""

import os
from dataclasses import dataclass
from pathlib import Path

_ENDINGS = ".jpg .jpeg .jpe .jfif .png .webp .avif .heic .heif .hif .tif .tiff .gif .bmp"
PICTURE_ENDINGS = tuple(_ENDINGS.split())

Box = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True, slots=True)
class Description:
    """A caption, or the text about one region."""

    text: str
    box: Box | None = None
    model: str | None = None  # The model that wrote it, if sgret had one do so.


@dataclass(frozen=True, slots=True)
class Image:
    """An image's name, its descriptions, and where its picture should be."""

    name: str
    descriptions: tuple[Description, ...]
    path: Path | None = None


def exists(path: Path | None) -> bool:
    """Say whether a picture is there. A name that no file could have is simply not."""
    return path is not None and os.path.isfile(path)  # noqa: PTH113 (Path.is_file can raise.)
