"""Which of a sentence's facts its denied words deny."""

import re
from collections.abc import Iterator, Sequence

from sgret.parsing.graph import SceneGraph
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import FUNCTION_WORDS, NEGATIONS
from sgret.parsing.meaning.facts import Fact, Kind, head, term
from sgret.parsing.meaning.negation import Denials, lacked


def without_cues(graph: SceneGraph, tokens: Sequence[str]) -> SceneGraph:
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


def with_denials(stated: Sequence[Fact], tokens: Sequence[str], found: Denials) -> list[Fact]:
    """Mark the facts that are denied, and add the denied words and what the graph left out."""
    facts = list(_marked(stated, tokens, found) if found.scope else stated)
    facts += [Fact(Kind.OBJECT, thing, negated=True) for thing in map(lacked, tokens) if thing]
    absent = [head(fact.subject) for fact in facts if fact.kind == Kind.OBJECT and fact.negated]
    failing = [term(tokens[at]) for at in sorted(found.links & found.heads())]
    words = (word for word in absent + failing if word not in FUNCTION_WORDS)
    return facts + [Fact(Kind.WORD, word, negated=True) for word in words]


def _marked(stated: Sequence[Fact], tokens: Sequence[str], found: Denials) -> Iterator[Fact]:
    things = {form for at in found.things for form in (singular(tokens[at]), term(tokens[at]))}
    kept = {singular(token) for at, token in enumerate(tokens) if at not in found.things}
    # In "a man without a hat and a boy with a hat" only the first hat's relation is denied.
    absent, disputed = things - kept, things & kept
    # "Without a red hat" denies the colour of any hat, and leaves open whether there is one.
    qualities = [fact for fact in stated if fact.kind == Kind.ATTRIBUTE and fact.link in absent]
    qualified = {head(fact.subject) for fact in qualities} & absent
    links = {form for at in found.links for form in (term(tokens[at]), verb(tokens[at]))}
    covered = set(qualified)
    for fact in stated:
        ends = {head(fact.subject), head(fact.target)}
        if fact in qualities:
            yield from [fact._replace(negated=True)] if ends & qualified else []
        elif not ends & qualified:
            covered.update([head(fact.subject), *fact.link.split()])
            if head(fact.target) in disputed:
                yield fact._replace(negated=_nearest_is_denied(fact, tokens, found))
            else:
                yield fact._replace(negated=bool(absent & ends or links & set(fact.link.split())))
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
