"""Described images, as sources give them."""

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
