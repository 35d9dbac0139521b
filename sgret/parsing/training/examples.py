"""Training examples."""

from collections.abc import Iterable
from dataclasses import dataclass

from sgret.parsing.coverage import Wording
from sgret.parsing.graph import Tuple, unmarked
from sgret.parsing.lexicon.words import words


@dataclass(frozen=True, slots=True)
class Example:
    """A normalised text with the labels that it has."""

    text: str
    facts: tuple[Tuple, ...] = ()  # In the order in which a model is to write them.
    amr: str | None = None  # PENMAN.


def in_text_order(facts: Iterable[Tuple], text: str) -> tuple[Tuple, ...]:
    """Sort facts by where the text completes them, an attribute before a relation.

    >>> in_text_order([("cat", "on", "rugs"), ("rugs", "red")], "a cat on red rugs")
    (('rugs', 'red'), ('cat', 'on', 'rugs'))
    """
    wording = Wording(text)

    def key(fields: Tuple) -> tuple[int, int, list[int]]:
        named = fields if len(fields) < 3 else fields[::2]
        places = (wording.place(word) for field in named for word in words(unmarked(field)))
        known = sorted(place for place in places if place is not None) or [0]
        return known[-1], len(fields), known

    return tuple(sorted(facts, key=key))
