"""Having a parser label examples for another to learn from. Its labels are model-labelled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sgret.parsing.amr.tree import from_penman
from sgret.parsing.coverage import Wording, content_nouns, invented, lost
from sgret.parsing.graph import SceneGraph
from sgret.parsing.lexicon.words import FUNCTION_WORDS, NEGATIONS, word_set, words
from sgret.parsing.meaning.facts import head
from sgret.parsing.parser import Parse, Parser
from sgret.parsing.training.examples import Example, in_text_order
from sgret.progress import Progress

# Concepts that an AMR has for what its text says in other words.
_IMPLIED = FUNCTION_WORDS | word_set("person thing name wear many lot more most wood")


def with_amrs(examples: Sequence[Example], parser: Parser, progress: Progress) -> list[Example]:
    """Return the examples that have graphs, each with its own AMR or else the parser's."""
    chosen = [example for example in examples if example.facts]
    parses = parser.parse_all((e.text for e in chosen if not e.amr), progress)
    return [e if e.amr else replace(e, amr=next(parses).amr) for e in chosen]


def label(examples: Sequence[Example], parser: Parser, progress: Progress) -> Iterator[Example]:
    """Yield the examples with the labels that they lack, where those agree with their texts.

    A text without labels is left out unless it gets them.
    """
    wanting = (e.text for e in examples if not (e.facts and e.amr))
    parses = parser.parse_all(wanting, progress)
    for example in examples:
        if not (example.facts and example.amr):
            example = _completed(example, next(parses))
        if example.facts or example.amr:
            yield example


def _completed(example: Example, parse: Parse) -> Example:
    text, facts, amr = example.text, example.facts, example.amr
    if len(parse.sentences) == 1:
        if not facts and covers(parse.graph, text):
            facts = in_text_order(parse.graph.statements(), text)
        if not amr and facts and parse.amr and agrees(parse.amr, SceneGraph.of(facts), text):
            amr = parse.amr
    return Example(text, facts, amr)


def covers(graph: SceneGraph, text: str) -> bool:
    """Say whether a graph is well knit, has all its text's nouns, and invents no name or quality.

    >>> graphs = "cup, on, tray", "cup, on, tray; fork, on, tray"
    >>> [covers(SceneGraph.read(graph), "a cup and a fork on a tray") for graph in graphs]
    [False, True]
    """
    wording = Wording(text)
    return (
        bool(graph)
        and not (lost(content_nouns(text), text, graph) or invented(text, graph))
        and all(quality.isdigit() or wording.has(quality) for _, quality in graph.attributes)
        and all(ends[0] != ends[2] for ends in graph.relations if "other" not in text)
        and all(name != quality for name, quality in graph.attributes)
    )


def agrees(amr: str, graph: SceneGraph, text: str) -> bool:
    """Say whether an AMR has a graph's objects and its text's negation, and invents nothing."""
    concepts = [re.sub(r"-\d+$", "", node.concept) for node in from_penman(amr).walk()]
    in_text, in_amr = Wording(text), Wording(amr)
    return (
        all(in_amr.has(noun) for noun in map(head, graph.objects) if noun in words(text))
        and all(w in _IMPLIED or in_text.has(w) for concept in concepts for w in words(concept))
        and (":polarity" in amr) != NEGATIONS.isdisjoint(words(text))
    )
