"""What a search returns."""

from dataclasses import dataclass, field
from pathlib import Path

from sgret.index.images import Box
from sgret.parsing.graph import Tuple


@dataclass(frozen=True, slots=True)
class Reason:
    """A fact of the query, the image's fact that bears on it, and the description it is from."""

    query: Tuple
    found: Tuple
    description: str
    box: Box | None = None
    strength: float = 1.0
    model: str | None = None  # The model that wrote the description, if sgret had one do so.


@dataclass(frozen=True, slots=True)
class Hit:
    """An image, its score from 0 to 1, and why. `path` is None unless the picture exists."""

    image: str
    score: float
    path: Path | None
    matches: tuple[Reason, ...]
    missing: tuple[Tuple, ...]  # The query's facts that found no match.
    partial: tuple[Reason, ...] = ()  # What comes close to those, as a person does to a man.
    conflicts: tuple[Reason, ...] = ()  # What the image says against those.
    absent: tuple[Tuple, ...] = ()  # What the query denies and no description mentions.
    nearest: str | None = None  # Where no fact matched, the description nearest in meaning.
    id: int = field(default=0, compare=False)  # Its number in this index.


@dataclass(frozen=True, slots=True)
class Answer:
    """The hits, best first, and how the query was understood."""

    hits: list[Hit]
    facts: tuple[Tuple, ...]  # What was searched for, in the words of `Reason.query`.
    corrected: str | None = None  # The query with its typos mended, if it had any.
    amr: str | None = None
    note: str | None = None  # What a user should know of the query, such as a word not found.
