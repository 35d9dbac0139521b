"""Mending the slips of a small model that its text alone shows to be slips."""

from collections.abc import Sequence

from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.lexicon.lemmas import participle, singular, verb
from sgret.parsing.lexicon.words import word_set, words

_RECIPROCAL = word_set("other another together one side itself himself herself themselves")


def mended(graph: SceneGraph, text: str) -> SceneGraph:
    """Return the graph without words used twice, and with its participles spelt right.

    >>> str(mended(SceneGraph.read("gull, land, gull; girl, waveing"), "gull lands, girl waves"))
    'girl, waving; gull, landing'
    >>> str(mended(SceneGraph.read("cup left, at the left of, jug"), "cup left of a jug"))
    'cup, at the left of, jug'
    """
    tokens, names = words(text), {}
    for subject, link, _ in graph.relations:
        rest, _, last = subject.rpartition(" ")
        if rest and last in link.split() and tokens.count(last) == 1:
            names[subject] = rest
    old = graph.statements()
    renamed = (tuple(f if at == 1 else names.get(f, f) for at, f in enumerate(s)) for s in old)
    new = [_mended(fields, tokens) for fields in renamed]
    return graph if new == old else SceneGraph.of(new)


def _mended(fields: Tuple, tokens: Sequence[str]) -> Tuple:
    name, link, target = (*fields, "", "")[:3]
    first, *rest = link.split() or [""]
    if target == name and _RECIPROCAL.isdisjoint(tokens):
        if [*map(singular, tokens)].count(singular(name.rpartition(" ")[2])) > 1:
            return fields
        action = verb(first)
        return (name, participle(action)) if action and action in map(verb, tokens) else (name,)
    if not target and first.endswith("ing") and first not in tokens:
        spelt = next((participle(v) for v in map(verb, tokens) if v and first == f"{v}ing"), first)
        return name, " ".join([spelt, *rest])
    return fields
