"""Which mentions, across an image's descriptions, are of one object."""

from collections.abc import Sequence
from typing import NamedTuple

from sgret.index.images import Box
from sgret.parsing.graph import unmarked

# A region's box covers all that its text names, so "red car" lies inside "car on a street".
_MIN_SHARE_INSIDE = 0.5


class Mention(NamedTuple):
    description: int
    name: str  # With its instance mark.
    box: Box | None


def _area(box: Box) -> float:
    return box[2] * box[3]


def _shared_area(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)


def resolve(mentions: Sequence[Mention]) -> list[int]:
    """Return a number for each distinct mention, equal where they are of one object.

    Mentions of one name in different descriptions are one object if most of the smaller box lies
    inside the larger. A large box joins only the object that it fits best, and never merges two.

    >>> resolve([Mention(0, "car", (0, 0, 9, 9)), Mention(1, "car", (50, 0, 9, 9)),
    ...          Mention(2, "car", (0, 0, 30, 12)), Mention(3, "car", None)])
    [0, 1, 0, 3]
    """
    numbers = list(range(len(mentions)))
    boxed = sorted((_area(m.box), m.box, at) for at, m in enumerate(mentions) if m.box)
    objects: dict[str, list[tuple[int, Box, set[int]]]] = {}
    for _, box, at in boxed:
        description, name, _ = mentions[at]
        known = objects.setdefault(unmarked(name), [])
        fits = [
            (shared, number, described)
            for number, smaller, described in known
            if description not in described
            and (shared := _shared_area(smaller, box)) > _MIN_SHARE_INSIDE * _area(smaller) > 0
        ]
        if fits:
            _, numbers[at], described = max(fits, key=lambda fit: fit[0])
            described.add(description)
        else:
            known.append((at, box, {description}))
    return numbers
