"""Which object each number counts."""

from collections.abc import Iterator, Sequence

from sgret.parsing.lexicon.lemmas import singular
from sgret.parsing.lexicon.words import FUNCTION_WORDS, word_set
from sgret.parsing.meaning.amr_notes import AmrNotes
from sgret.parsing.meaning.facts import Fact, Kind, head

_MEASURES = word_set("year month week day hour foot inch meter mile story way lane tier o")
_SAME_IN_PLURAL = word_set("sheep deer fish moose bison elk cattle aircraft buffalo shrimp staff")
# After these, a number is a bound and no count: "more than two boats".
_BOUNDS = word_set("than least most")


def with_counts(stated: Sequence[Fact], tokens: Sequence[str], notes: AmrNotes) -> list[Fact]:
    """Replace the graph's counts by the text's. A number that counts nothing is an attribute."""
    objects = _objects(stated)
    counts, labels = [], set()
    for at, number in enumerate(tokens):
        if not number.isdigit() or number == "0" or (at and tokens[at - 1] in _BOUNDS):
            continue
        nouns = [noun for noun in _countable(tokens, at) if noun in objects or number != "1"]
        nouns.sort(key=lambda noun: (notes.quantities.get(noun) != number, noun not in objects))
        if nouns:
            counts.append(Fact(Kind.COUNT, objects.get(nouns[0], nouns[0]), number))
        else:
            labels.add(number)
    return [
        fact._replace(kind=Kind.ATTRIBUTE) if fact.kind == Kind.COUNT else fact
        for fact in stated
        if fact.kind != Kind.COUNT or fact.link in labels
    ] + counts


def single_objects(stated: Sequence[Fact], tokens: Sequence[str]) -> Iterator[Fact]:
    """Yield a count of one for each object that the text mentions only once, after "a" or "an"."""
    objects = _objects([fact for fact in stated if not fact.negated])
    mentions = [singular(token) for token in tokens]
    for at in (at for at, token in enumerate(tokens) if token in ("a", "an")):
        nouns = [noun for noun in _countable(tokens, at) if noun in objects]
        if nouns and mentions.count(nouns[-1]) == 1 and "another" not in tokens:
            yield Fact(Kind.COUNT, objects[nouns[-1]], "1")


def _objects(stated: Sequence[Fact]) -> dict[str, str]:
    return {head(f.subject): f.subject for f in reversed(stated) if f.kind == Kind.OBJECT}


def _countable(tokens: Sequence[str], at: int) -> Iterator[str]:
    """Yield the words of the phrase after a number or an article that agree with it."""
    one = tokens[at] in ("1", "a", "an")
    for token in tokens[at + 1 : at + 6]:
        noun = singular(token)
        if (token in FUNCTION_WORDS and token != "and") or noun in _MEASURES:
            return
        if noun in _SAME_IN_PLURAL or (noun == token) == one:
            yield noun
