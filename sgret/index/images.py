"""Described images, as sources give them."""

import os
from dataclasses import dataclass
from pathlib import Path

Box = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True, slots=True)
class Description:
    """A caption, or the text about one region."""

    text: str
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Image:
    """An image's name, its descriptions, and where its picture should be."""

    name: str
    descriptions: tuple[Description, ...]
    path: Path | None = None


def exists(path: Path | None) -> bool:
    """Say whether a picture is there. A name that no file could have is simply not."""
    return path is not None and os.path.isfile(path)  # noqa: PTH113 (Path.is_file can raise.)
