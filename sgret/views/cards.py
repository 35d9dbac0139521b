"""What each view shows of a hit."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from sgret.errors import PictureError
from sgret.retrieval.hits import Hit

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

Results = Sequence[tuple[str, Sequence[Hit]]]  # Each query, with its hits.


def best_description(hit: Hit) -> tuple[str, str | None]:
    """Return the description that accounts for most of a hit, and any model that wrote it."""
    reasons = hit.matches or hit.partial or hit.conflicts
    texts = [(reason.description, reason.model) for reason in reasons]
    return max(texts, key=texts.count, default=(hit.nearest or "", None))


def thumbnail(hit: Hit, longest: int) -> "Picture | None":
    """Return a hit's picture, shrunk; None if it is missing or cannot be read."""
    from sgret.index.pictures.opening import load

    with suppress(PictureError):
        return load(hit.path, longest) if hit.path else None
    return None
