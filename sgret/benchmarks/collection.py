"""A benchmark's images and queries, parsed and tabulated in memory as an index would be."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from sgret.benchmarks.datasets import Question
from sgret.errors import SourceError
from sgret.index.catalog import Catalog
from sgret.index.extract import extract
from sgret.index.images import Image
from sgret.index.memo import Memo
from sgret.index.postings import Ints
from sgret.index.tabulate import Part, Tabulator, parts_of
from sgret.parsing.graph import SceneGraph
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.meaning.reading import read, read_graph
from sgret.parsing.parser import Parse, Sentence
from sgret.parsing.text import split
from sgret.retrieval.evidence import Examiner
from sgret.retrieval.paper import paper_scores
from sgret.retrieval.query import Query, prepare
from sgret.retrieval.spelling import correct
from sgret.retrieval.text_scores import Scores, bm25


class Collection:
    """Images that have human `graphs` are indexed by those, each fact as one short text."""

    def __init__(
        self, images: Sequence[Image], memo: Memo, graphs: Mapping[str, SceneGraph] | None = None
    ) -> None:
        self._memo, self._split = memo, cache(split)
        self._images = {image.name: image for image in images}
        self._graph_parts = {name: _graph_parts(graphs[name]) for name in self._images if graphs}
        texts = {
            name: [part.sentence.text for part in self._graph_parts.get(name, ())]
            + [text for description in image.descriptions for text in self._split(description.text)]
            for name, image in self._images.items()
        }
        self.names = sorted(name for name, found in texts.items() if found)
        self.places = {name: place for place, name in enumerate(self.names)}
        self.texts = [texts[name] for name in self.names]

    @cached_property
    def catalog(self) -> Catalog:
        """The search tables, as one segment. Nothing is parsed until they are needed."""
        if self._graph_parts:
            parts = [self._graph_parts[name] for name in self.names]
            tabulator = Tabulator(self._memo.encode, lambda s: read_graph(s.graph))
        else:
            parses = self._memo.parses(text for texts in self.texts for text in texts)
            described = (self._images[name].descriptions for name in self.names)
            parts = [parts_of(ds, (self._split(d.text) for d in ds), parses) for ds in described]
            tabulator = Tabulator(self._memo.encode)
        return Catalog([tabulator.add(tabulator.block(dict(enumerate(parts)))).finish()])

    def features(self, query: Query, images: Ints) -> Scores:
        """Return the default ranker's features of each image."""
        examiner = Examiner(query, extract([(self.catalog.segments[0], images)]))
        return examiner.examine(bm25(query.word_keys, self.catalog)[images]).features

    def asked(self, questions: Sequence[Question]) -> tuple[list[str], list[int]]:
        """Return the text and the right image of each question whose image has any content."""
        if not (kept := [question for question in questions if question.image in self.places]):
            raise SourceError("None of the benchmark's images has a description or a graph.")
        return [q.text for q in kept], [self.places[q.image] for q in kept]

    def _parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return the parse of each text."""
        parses = self._memo.parses(part for text in texts for part in self._split(text))
        return [Parse(text, tuple(parses[part] for part in self._split(text))) for text in texts]

    def paper_scores(self, texts: Sequence[str]) -> Scores:
        """Return the paper's scores as texts × images."""
        tuples = (lemma_tuples(parse.graph) for parse in self._parse(texts))
        return np.array([paper_scores(asked, self.catalog) for asked in tuples])

    def queries(self, texts: Sequence[str]) -> list[Query]:
        """Return each text as the default ranker's query."""
        parses = self._parse([correct(text, self.catalog) for text in texts])
        readings = [[read(sentence) for sentence in parse.sentences] for parse in parses]
        return prepare([parse.graph for parse in parses], readings, self.catalog, self._memo.encode)


def _graph_parts(graph: SceneGraph) -> list[Part]:
    # One description, since the graph's instance marks hold across the whole image.
    singles = (SceneGraph.of([fields]) for fields in graph.statements())
    return [Part(0, None, Sentence(read_graph(single).gist, None, single)) for single in singles]
