"""The options of a search, and the queries that they allow."""

from dataclasses import dataclass
from numbers import Integral
from typing import get_args

from sgret.errors import InputError
from sgret.options import Scorer
from sgret.parsing.graph import Tuple
from sgret.parsing.lexicon.words import NEGATIONS, words
from sgret.parsing.text import MAX_QUERY_CHARACTERS, check, fold

_SCORERS = ", ".join(map(repr, get_args(Scorer)))


@dataclass(frozen=True, slots=True)
class Options:
    """How many hits to return, by which scorer, and from which images."""

    top: int = 10
    scorer: Scorer = "default"
    strict: bool = False  # Only images that have every fact.
    exhaustive: bool = False  # Skip the prefilter.
    verbatim: bool = False  # Search the text as typed, in any language.
    offset: int = 0  # Hits to pass over, for a later page.
    require: tuple[Tuple, ...] = ()  # Facts of the query, as an answer shows them.
    exclude: tuple[Tuple, ...] = ()

    def __post_init__(self) -> None:
        if not all(isinstance(each, Integral) for each in (self.top, self.offset)):
            raise TypeError("The number of hits and the offset are whole numbers.")
        if any(isinstance(fact, str) for fact in (*self.require, *self.exclude)):
            raise TypeError('`require` and `exclude` hold facts, as in [("man", "ride", "horse")].')
        if self.top < 1:
            raise InputError(f"The number of hits must be at least 1, not {self.top}.")
        if self.scorer not in get_args(Scorer):
            raise InputError(f"No scorer is named {self.scorer!r}. Use {_SCORERS}.")
        if self.offset < 0:
            raise InputError(f"The offset must be at least 0, not {self.offset}.")
        if (self.require or self.exclude) and self.scorer != "default":
            raise InputError("Only the default scorer can require or exclude a fact.")

    @property
    def end(self) -> int:
        """The rank of the last hit that is wanted."""
        return self.offset + self.top

    def check(self, text: str) -> None:
        """Refuse a text that is empty or too long, or that a strict search cannot honour."""
        check(text, "query", MAX_QUERY_CHARACTERS)
        said = words(fold(text))
        if self.strict and "or" in said and NEGATIONS.isdisjoint(said[: said.index("or")]):
            raise InputError(
                'A strict search needs every fact, so it has no "or". Ask for each in turn.'
            )
