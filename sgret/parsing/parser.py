"""Text to AMR to scene graph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from sgret.parsing import amr as amrs
from sgret.parsing.graph import SceneGraph
from sgret.parsing.model import Model, cores
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check, normalise, split
from sgret.progress import Progress, silent

# The model was trained on up to 64 tokens, but drops more and more facts well before that.
_MAX_SENTENCE_TOKENS = 32
_SENTENCES_PER_STEP = 512


@dataclass(frozen=True, slots=True)
class Sentence:
    """One folded sentence and its parse. The graph is empty where parsing failed."""

    text: str
    amr: str | None
    graph: SceneGraph


@dataclass(frozen=True, slots=True)
class Parse:
    """A text and the parses of its sentences."""

    text: str
    sentences: tuple[Sentence, ...]

    @property
    def amr(self) -> str | None:
        """The AMR of the whole text in PENMAN, or None if no sentence has one."""
        return amrs.join([sentence.amr for sentence in self.sentences if sentence.amr])

    @property
    def graph(self) -> SceneGraph:
        """The facts of all sentences."""
        return SceneGraph.of(fact for s in self.sentences for fact in s.graph.statements())


class Parser:
    """The shipped two-stage parser. Safe across threads.

    >>> str(Parser().parse("A man is riding a brown horse.").graph)
    'horse, brown; man, ride, horse'

    With `use_amr=False` the second stage reads the text alone, and parses have no AMR.
    """

    def __init__(self, *, use_amr: bool = True) -> None:
        self._model = Model()
        self._use_amr = use_amr
        self.identity = self._model.identity + ("" if use_amr else "-text")

    def parse(self, text: str) -> Parse:
        """Parse one text."""
        check(text, "text", MAX_DESCRIPTION_CHARACTERS)
        return next(self.parse_all([text]))

    def parse_all(self, texts: Iterable[str], progress: Progress = silent) -> Iterator[Parse]:
        """Parse texts in order, in batches, and each distinct sentence once."""
        pending = [(text, self.split(text)) for text in texts]
        distinct = list(dict.fromkeys(part for _, parts in pending for part in parts))
        batches = self.parse_sentences(distinct, progress)
        known: dict[str, Sentence] = {}
        for text, parts in pending:
            while not all(part in known for part in parts):
                known.update((sentence.text, sentence) for sentence in next(batches))
            yield Parse(text, tuple(known[part] for part in parts))

    def split(self, text: str) -> list[str]:
        """Return the folded sentences of `text`, cut so that each fits the model."""
        return split(text, self._fits)

    def parse_sentences(
        self, texts: Sequence[str], progress: Progress = silent, step: int = _SENTENCES_PER_STEP
    ) -> Iterator[list[Sentence]]:
        """Parse what `split` returned, and yield the results in order, `step` at a time."""
        steps = [texts[start : start + step] for start in range(0, len(texts), step)]
        progress("Parsing", 0, len(texts))
        # Steps overlap, so that no core waits for a step's last batch or for Python.
        pool = ThreadPoolExecutor(cores() + 1)
        try:
            for number, sentences in enumerate(pool.map(self._sentences, steps), 1):
                progress("Parsing", min(number * step, len(texts)), len(texts))
                yield sentences
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _sentences(self, texts: Sequence[str]) -> list[Sentence]:
        normal = {text: normalise(text) for text in texts}
        readable = list(dict.fromkeys(t for t in normal.values() if re.search("[a-z0-9]", t)))
        parsed = dict(zip(readable, self._run(readable), strict=True))
        return [Sentence(t, *parsed.get(n, (None, SceneGraph()))) for t, n in normal.items()]

    def _fits(self, text: str) -> bool:
        if len(text) < _MAX_SENTENCE_TOKENS:
            return True
        return (
            len(text) <= 8 * _MAX_SENTENCE_TOKENS
            and self._model.length(normalise(text)) <= _MAX_SENTENCE_TOKENS
        )

    def _run(self, texts: list[str]) -> list[tuple[str | None, SceneGraph]]:
        notations: Sequence[str | None] = [None] * len(texts)
        if self._use_amr:
            notations = self._model.generate([f"amr: {text}" for text in texts])
        graphs = self._graphs(texts, notations)
        # Where the AMR led nowhere, the second stage tries the text alone, as it was trained to.
        retry = [at for at, graph in enumerate(graphs) if notations[at] and not graph]
        for at, graph in zip(
            retry, self._graphs([texts[at] for at in retry], [None] * len(retry)), strict=True
        ):
            graphs[at] = graph
        return [
            (amrs.to_penman(n or ""), graph) for n, graph in zip(notations, graphs, strict=True)
        ]

    def _graphs(self, texts: list[str], notations: Sequence[str | None]) -> list[SceneGraph]:
        prompts = [
            f"graph: {notation} | {text}" if notation else f"graph: | {text}"
            for notation, text in zip(notations, texts, strict=True)
        ]
        return [SceneGraph.read(output or "") for output in self._model.generate(prompts)]
