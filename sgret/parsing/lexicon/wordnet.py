"""Look-ups in the shipped part of WordNet 3.0."""

import sqlite3
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

WordClass = Literal["n", "v", "a"]
WORD_CLASSES: tuple[WordClass, ...] = ("n", "v", "a")

# Topics of senses.
ANIMALS, ARTIFACTS, PEOPLE, FOODS_AND_PLANTS = 5, 6, 18, {13, 20}
_ADJECTIVES, _VERBS = 0, range(29, 44)

_LOCK = threading.Lock()


@dataclass(frozen=True, slots=True)
class Word:
    count: int  # How often it occurs in WordNet's tagged corpus.
    senses: tuple[int, ...]  # The usual ones first, and of those, what a picture can show.
    usual: tuple[int, ...]

    def topic(self) -> int:
        """Return the topic of the first sense."""
        return sense(self.senses[0]).topic


@dataclass(frozen=True, slots=True)
class Sense:
    topic: int  # The number of WordNet's lexicographer file.
    ancestors: frozenset[int]
    opposites: frozenset[int]


@cache
def _database() -> sqlite3.Connection:
    uri = Path(__file__).with_name("wordnet.sqlite").resolve().as_uri()
    return sqlite3.connect(f"{uri}?immutable=1", uri=True, check_same_thread=False)


def _row(query: str, *values: object) -> Any:
    with _LOCK:
        return _database().execute(query, values).fetchone()


@lru_cache(maxsize=1 << 17)
def word(lemma: str, word_class: WordClass) -> Word | None:
    """Return a dictionary form's entry, or None if it has none in this class."""
    query = "SELECT count, senses, usual FROM words WHERE word = ? AND class = ?"
    if not (row := _row(query, lemma, word_class)):
        return None
    senses = tuple(map(int, row[1].split()))
    return Word(row[0], senses, senses[: row[2]])


def irregular(form: str, word_class: WordClass) -> list[str]:
    """Return the dictionary forms of an irregular form.

    >>> irregular("geese", "n")
    ['goose']
    """
    row = _row("SELECT lemmas FROM irregular WHERE form = ? AND class = ?", form, word_class)
    return row[0].split() if row else []


@cache
def sense(number: int) -> Sense:
    """Return a sense with all that it is a kind of. An adjective shares its head's opposites."""
    topic, *links = _row("SELECT topic, parents, opposites FROM senses WHERE id = ?", number)
    parents, opposites = (frozenset(map(int, numbers.split())) for numbers in links)
    if topic in _VERBS:  # Parents only: higher verbs are too vague, and have a loop.
        return Sense(topic, parents, opposites)
    above = [sense(parent) for parent in parents]
    inherited = (parent.opposites for parent in above if topic == _ADJECTIVES)
    return Sense(topic, parents.union(*(s.ancestors for s in above)), opposites.union(*inherited))


def nouns() -> list[str]:
    """Return the nouns of one word and 4 to 12 letters that are no other part of speech."""
    query = (
        "SELECT word FROM words WHERE length(word) BETWEEN 4 AND 12 AND word NOT LIKE '% %' "
        "GROUP BY word HAVING max(class) = 'n' AND min(class) = 'n'"
    )
    with _LOCK:
        return [noun for (noun,) in _database().execute(query)]
