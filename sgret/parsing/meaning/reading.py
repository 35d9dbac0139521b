"""One sentence's facts, drawn from its graph, its AMR and its words together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sgret.parsing.graph import SceneGraph, unmarked
from sgret.parsing.lexicon.words import FUNCTION_WORDS, WORD
from sgret.parsing.meaning.amr_notes import read_notes
from sgret.parsing.meaning.counts import single_objects, with_counts
from sgret.parsing.meaning.denied_facts import with_denials, without_cues
from sgret.parsing.meaning.facts import Fact, Kind, graph_facts, implied, term
from sgret.parsing.meaning.negation import find_denials, with_plain_negation
from sgret.parsing.meaning.numbers import in_words, with_digits
from sgret.parsing.meaning.phrases import content_words, places, word_pairs
from sgret.parsing.meaning.repairs import repaired
from sgret.parsing.parser import Sentence

_TOKEN = re.compile(rf"\d+(?:[.:]\d+)+|\b[a-z]+-free\b|{WORD.pattern}|[,;:.!?]")


@dataclass(frozen=True, slots=True)
class Reading:
    gist: str  # The text for the encoder: less what it denies, with numbers in one form.
    facts: tuple[Fact, ...]
    implied: tuple[Fact, ...]  # What an image so described has too, but a query does not ask for.


def read(sentence: Sentence) -> Reading:
    """Return what a parsed sentence says.

    >>> graph = SceneGraph.read("dogs, wear, hats")
    >>> reading = read(Sentence("a pair of dogs not wearing hats", None, graph))
    >>> reading.gist
    'two dogs'
    >>> [fact.shown() for fact in reading.facts if fact.kind > Kind.OBJECT]
    [('dog', 'not wear', 'hat'), ('dog', '2')]
    """
    text = with_plain_negation(with_digits(sentence.text))
    found = list(_TOKEN.finditer(text))
    tokens = [match[0] for match in found]
    notes = read_notes(sentence.amr)
    denials = find_denials(tokens, notes.negated)
    asserted = ["," if at in denials.scope else token for at, token in enumerate(tokens)]

    # The graph may have made objects or qualities of words that are now rewritten, as of "pair".
    rewritten = {term(token) for token in _TOKEN.findall(sentence.text) if token not in tokens}
    stated = graph_facts(without_cues(sentence.graph, tokens))
    stated = [fact for fact in stated if rewritten.isdisjoint(fact.fields())]
    stated = with_counts(repaired(stated, tokens, notes, bool(denials.scope)), tokens, notes)
    stated = with_denials(stated, tokens, denials)

    counted = {fact.link for fact in stated if fact.kind == Kind.COUNT}
    words = [fact for fact in content_words(asserted) if fact.subject not in counted]
    facts = dict.fromkeys([*words, *word_pairs(asserted), *places(asserted), *stated])
    more = [*implied(stated), *single_objects(stated, tokens)]
    return Reading(_gist(text, found, denials.scope), tuple(facts), tuple(more))


def read_graph(graph: SceneGraph) -> Reading:
    """Return what a graph says that has no text. A link may start with `not`."""
    facts = graph_facts(graph)
    # A denied fact's subject still exists, so only what is absent outright is a denied word.
    words = [
        Fact(Kind.WORD, term(word), negated=fact.negated)
        for fact in facts
        if fact.kind == Kind.OBJECT or not (fact.negated or fact.kind == Kind.COUNT)
        for word in WORD.findall(fact.link or unmarked(fact.subject))
        if word not in FUNCTION_WORDS
    ]
    asserted = SceneGraph.of(fact.fields() for fact in facts if not fact.negated)
    phrases = (" ".join(f[::-1] if len(f) == 2 else f) for f in asserted.statements())
    gist = ", ".join(phrases) or str(graph)
    return Reading(gist, tuple(dict.fromkeys(facts + words)), tuple(implied(facts)))


def _gist(text: str, found: Sequence[re.Match[str]], left_out: set[int]) -> str:
    pieces, end = [], 0
    for at, match in enumerate(found):
        if at not in left_out:
            pieces += [text[end : match.start()], in_words(match[0])]
        end = match.end()
    return ("".join(pieces) + text[end:]).strip(" ,") or text
