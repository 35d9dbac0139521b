"""FACTUAL's descriptions and its SPICE score. People wrote its graphs (Li et al. 2023)."""

from collections.abc import Sequence
from functools import cache

from sgret.benchmarks.data import data_file
from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import forms, noun_lemma
from sgret.parsing.training.corpora import read_examples
from sgret.parsing.training.examples import Example


def read_split(split: str) -> list[Example]:
    """Return the descriptions and graphs of `train`, `dev` or `test`."""
    return read_examples(data_file(f"factual/{split}.csv"))


def spice(candidate: SceneGraph, reference: SceneGraph) -> float:
    """Return the F1 of lemmatised tuples, matched one to one: equal ones, and then synonyms.

    Two tuples are synonyms if each pair of their fields shares a WordNet sense. As in FACTUAL's
    own scorer, a field that WordNet lacks, such as "sit on", shares none, even with itself.

    >>> spice(SceneGraph.read("sofas, grey"), SceneGraph.read("couch, gray; couch, old"))
    0.8
    """
    found, wanted = _tuples(candidate), _tuples(reference)
    spare = [fields for fields in wanted if fields not in found]
    for fields in (fields for fields in found if fields not in wanted):
        if twin := next((other for other in spare if _synonyms(fields, other)), None):
            spare.remove(twin)
    matched = len(wanted) - len(spare)
    return 2 * matched / (len(found) + len(wanted)) if matched else 0.0


def _tuples(graph: SceneGraph) -> list[Tuple]:
    return sorted({tuple(map(noun_lemma, fields)) for fields in graph.tuples()})


def _synonyms(one: Sequence[str], other: Sequence[str]) -> bool:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(_senses(a) & _senses(b) for a, b in pairs)


@cache
def _senses(field: str) -> frozenset[int]:
    entries = (wordnet.word(form, kind) for form in forms(field) for kind in wordnet.WORD_CLASSES)
    return frozenset(sense for entry in entries if entry for sense in entry.senses)
