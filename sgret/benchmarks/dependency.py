"""A baseline parser that applies rules to dependency trees: SceneGraphParser, on spaCy."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from sgret.extras import MissingExtraError
from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.meaning.numbers import with_digits
from sgret.parsing.parser import Parser
from sgret.parsing.stages import Parsed


class DependencyParser(Parser):
    def __init__(self) -> None:
        if not all(map(find_spec, ("sng_parser", "spacy", "en_core_web_sm"))):
            raise MissingExtraError(
                "run `pip install SceneGraphParser` and `spacy download en_core_web_sm`."
            )
        self.backend, self.device = _Rules(), None


class _Rules:
    identity = "dependency"

    def __init__(self) -> None:
        import sng_parser

        self._parser = sng_parser.Parser("spacy", model="en_core_web_sm")

    def run(self, texts: Sequence[str]) -> list[Parsed]:
        return [(None, _graph(self._parser.parse(text))) for text in texts]


def _graph(parsed: dict[str, Any]) -> SceneGraph:
    """Return its entities and relations in FACTUAL's forms: nouns as written, verbs as lemmas."""
    names = [entity["head"] for entity in parsed["entities"]]
    facts: list[Tuple] = [(name,) for name in names]
    for name, entity in zip(names, parsed["entities"], strict=True):
        qualities = (each["span"] for each in entity["modifiers"] if each["dep"] != "det")
        facts += [(name, with_digits(quality)) for quality in qualities]
    for relation in parsed["relations"]:
        facts.append(
            (names[relation["subject"]], relation["lemma_relation"], names[relation["object"]])
        )
    return SceneGraph.of(facts)
