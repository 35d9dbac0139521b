"""The options of a search, and the queries that they allow."""

from dataclasses import dataclass
from typing import get_args

from sgret.errors import InputError
from sgret.options import Scorer
from sgret.parsing.lexicon.words import NEGATIONS, words
from sgret.parsing.text import MAX_QUERY_CHARACTERS, check, fold


@dataclass(frozen=True, slots=True)
class Options:
    """How many hits to return, by which scorer, and from which images."""

    top: int = 10
    scorer: Scorer = "default"
    strict: bool = False  # Only images that have every fact.
    exhaustive: bool = False  # Skip the prefilter.
    verbatim: bool = False  # Mend no typos.

    def __post_init__(self) -> None:
        if self.top < 1:
            raise InputError(f"The number of hits must be at least 1, not {self.top}.")
        if self.scorer not in get_args(Scorer):
            raise InputError(f"No scorer is named {self.scorer!r}. Use 'default' or 'paper'.")

    def check(self, text: str) -> None:
        """Refuse a text that is empty or too long, or that a strict search cannot honour."""
        check(text, "query", MAX_QUERY_CHARACTERS)
        said = words(fold(text))
        if self.strict and "or" in said and NEGATIONS.isdisjoint(said[: said.index("or")]):
            raise InputError(
                'A strict search needs every fact, so it has no "or". Ask for each in turn.'
            )
