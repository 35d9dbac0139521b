"""One sentence's facts, drawn from its graph, its AMR and its words together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sgret.parsing.graph import SceneGraph, unmarked
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import (
    FUNCTION_WORDS,
    NEGATIONS,
    WORD,
    word_set,
)
from sgret.parsing.meaning.amr_notes import read_notes
from sgret.parsing.meaning.counts import in_words, with_digits
from sgret.parsing.meaning.facts import Fact, Kind, graph_facts, head, term
from sgret.parsing.meaning.grounding import grounded
from sgret.parsing.meaning.negation import Denials, find_denials, lacked
from sgret.parsing.meaning.phrases import (
    is_content,
    oriented,
    places,
    reattached,
    with_first_place,
    word_pairs,
)
from sgret.parsing.parser import Sentence

_TOKEN = re.compile(rf"\d+(?:[.:]\d+)+|\b[a-z]+-free\b|{WORD.pattern}|[,;:.!?]")
_MEASURES = word_set("year month week day hour foot inch meter mile story way lane tier o")
_SAME_IN_PLURAL = word_set("sheep deer fish moose bison elk cattle aircraft buffalo shrimp staff")


@dataclass(frozen=True, slots=True)
class Reading:
    gist: str  # The text for the encoder: less what it denies, with numbers in one form.
    facts: tuple[Fact, ...]


def read(sentence: Sentence) -> Reading:
    """Return what a parsed sentence says.

    >>> graph = SceneGraph.read("dogs, wear, hats")
    >>> reading = read(Sentence("a pair of dogs not wearing hats", None, graph))
    >>> reading.gist
    'two dogs'
    >>> [(f.fields(), f.negated) for f in reading.facts if f.kind > Kind.OBJECT]
    [(('dog', 'wear', 'hat'), True), (('dog', '2'), False)]
    """
    text = with_digits(sentence.text)
    found = list(_TOKEN.finditer(text))
    tokens = [match[0] for match in found]
    notes = read_notes(sentence.amr)
    denials = find_denials(tokens, notes.negated)
    denied = denials.things | denials.links

    # Of "not wearing a red hat", only the last word is denied outright.
    facts = [
        Fact(Kind.WORD, term(token), negated=at in denied)
        for at, token in enumerate(tokens)
        if is_content(token) and (at not in denials.scope or at in denials.heads())
    ]
    asserted = ["," if at in denials.scope else token for at, token in enumerate(tokens)]
    facts += [*word_pairs(asserted), *places(asserted)]

    stated = grounded(graph_facts(_without_cues(sentence.graph, tokens)), tokens)
    stated = [
        reattached(oriented(f, tokens), stated, tokens) for f in stated if f.subject != f.target
    ]
    stated = stated if denied else with_first_place(stated, tokens)
    if text != sentence.text:
        spent = {term(t) for t in _TOKEN.findall(sentence.text) if t not in tokens}
        stated = [fact for fact in stated if spent.isdisjoint(fact.fields())]
    counts = list(_counts(tokens, stated, notes.quantities))
    # The graph's own numbers stay only where the text has them and they count nothing.
    labels = set(tokens) - {fact.link for fact in counts}
    stated = [
        fact._replace(kind=Kind.ATTRIBUTE) if fact.kind == Kind.COUNT else fact
        for fact in stated
        if fact.kind != Kind.COUNT or fact.link in labels
    ] + counts
    facts += _with_denials(stated, tokens, denials) if denied else stated
    for thing in filter(None, map(lacked, tokens)):
        facts += [Fact(Kind.OBJECT, thing, negated=True), Fact(Kind.WORD, thing, negated=True)]
    return Reading(_gist(text, found, denials.scope), tuple(dict.fromkeys(facts)))


def read_graph(graph: SceneGraph) -> Reading:
    """Return what a graph says that has no text. A link may start with `not`."""
    facts = graph_facts(graph)
    # A denied fact's subject still exists, so only what is absent outright is a denied word.
    words = [
        Fact(Kind.WORD, term(word), negated=fact.negated)
        for fact in facts
        if not fact.negated or fact.kind == Kind.OBJECT
        for word in WORD.findall(fact.link or unmarked(fact.subject))
        if word not in FUNCTION_WORDS
    ]
    asserted = SceneGraph.of(fact.fields() for fact in facts if not fact.negated)
    phrases = (" ".join(f[::-1] if len(f) == 2 else f) for f in asserted.statements())
    return Reading(", ".join(phrases) or str(graph), tuple(dict.fromkeys(facts + words)))


def _gist(text: str, found: Sequence[re.Match[str]], left_out: set[int]) -> str:
    pieces, end = [], 0
    for at, match in enumerate(found):
        if at not in left_out:
            pieces += [text[end : match.start()], in_words(match[0])]
        end = match.end()
    return ("".join(pieces) + text[end:]).strip(" ,") or text


def _without_cues(graph: SceneGraph, tokens: Sequence[str]) -> SceneGraph:
    """Drop negating words from the graph: their scope is read from the text."""
    if NEGATIONS.isdisjoint(tokens):
        return graph
    statements = []
    for fields in graph.statements():
        if len(fields) == 2 and not NEGATIONS.isdisjoint(fields[1].split()):
            fields = fields[:1]
        plain = (re.sub(r"\b(no|not|never)\b", "", f).replace("without", "with") for f in fields)
        statements.append(tuple(field.strip() for field in plain))
    return SceneGraph.of(filter(all, statements))


def _counts(
    tokens: Sequence[str], stated: Sequence[Fact], quantities: dict[str, str]
) -> Iterator[Fact]:
    """Give each number to the noun that the AMR counts, or else to the next one that fits it."""
    objects = {head(f.subject): f.subject for f in reversed(stated) if f.kind == Kind.OBJECT}
    for at, number in enumerate(tokens):
        if not number.isdigit() or number == "0":
            continue
        nouns = []
        for token in tokens[at + 1 : at + 6]:
            noun = singular(token)
            if (token in FUNCTION_WORDS and token != "and") or noun in _MEASURES:
                break
            if noun in _SAME_IN_PLURAL or (noun == token) == (number == "1"):
                nouns += [noun] if noun in objects or number != "1" else []
        nouns.sort(key=lambda noun: (quantities.get(noun) != number, noun not in objects))
        if nouns:
            yield Fact(Kind.COUNT, objects.get(nouns[0], nouns[0]), number)


def _with_denials(stated: Sequence[Fact], tokens: Sequence[str], found: Denials) -> Iterator[Fact]:
    kept = {singular(t) for at, t in enumerate(tokens) if at not in found.things}
    absent = {singular(tokens[at]) for at in found.things} - kept
    # In "a man without a hat and a boy with a hat" only the first hat's relation is denied.
    disputed = {singular(tokens[at]) for at in found.things} & kept
    links = {form for at in found.links for form in (term(tokens[at]), verb(tokens[at]))}
    covered: set[str] = set()
    for fact in stated:
        parts = fact.link.split()
        negated = bool(absent & {head(fact.subject), head(fact.target)}) or (
            not links.isdisjoint(parts) and head(fact.target) not in disputed
        )
        if head(fact.target) in disputed:
            negated = _nearest_is_denied(fact, tokens, found)
        if fact.kind == Kind.ATTRIBUTE and fact.link in absent:
            if head(fact.subject) not in absent:
                continue
            negated = True
        covered.update([head(fact.subject), *parts])
        yield fact._replace(negated=negated)
    # What the graph left out is denied all the same.
    for at in sorted(found.things & found.heads()):
        if singular(tokens[at]) in absent - covered:
            yield Fact(Kind.OBJECT, singular(tokens[at]), negated=True)
    subjects = [fact.subject for fact in stated if fact.kind == Kind.OBJECT]
    for link in (tokens[at] for at in sorted(found.links & found.heads())):
        if subjects and link not in FUNCTION_WORDS and not covered & {term(link), verb(link)}:
            yield Fact(Kind.ATTRIBUTE, subjects[0], term(link), negated=True)


def _nearest_is_denied(fact: Fact, tokens: Sequence[str], found: Denials) -> bool:
    nouns = [singular(token) for token in tokens]
    start = nouns.index(head(fact.subject)) if head(fact.subject) in nouns else 0
    places = (at for at in range(start, len(nouns)) if nouns[at] == head(fact.target))
    return next(places, None) in found.things
