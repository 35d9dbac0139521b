"""Searching an index."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from pathlib import Path
from typing import Self

import numpy as np

from sgret.index.catalog import Catalog
from sgret.index.encoder import Encoder
from sgret.index.memo import stored_parses
from sgret.index.models import load_encoder, load_parser
from sgret.index.reader import IndexChanged, IndexReader
from sgret.index.records import Record, find, read_record
from sgret.options import DEFAULT_INDEX, Scorer, StrPath
from sgret.parsing.graph import SceneGraph, Tuple, f_score
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.meaning.reading import read, read_graph
from sgret.parsing.parser import Parse, Parser, Sentence
from sgret.retrieval import explain
from sgret.retrieval.candidates import top as best_of
from sgret.retrieval.graph_query import folded
from sgret.retrieval.hits import Answer, Hit
from sgret.retrieval.options import Options
from sgret.retrieval.paper import paper_scores
from sgret.retrieval.query import prepare
from sgret.retrieval.ranking import rank
from sgret.retrieval.spelling import correct
from sgret.retrieval.text_scores import Scores

_log = logging.getLogger(__name__)


class Searcher:
    """An open index. It is safe across threads, sees updates, and loads models on first use."""

    def __init__(
        self, reader: IndexReader, parser: StrPath | None = None, encoder: StrPath | None = None
    ) -> None:
        self._reader, self._encoder_folder = reader, Path(encoder) if encoder else None
        if parser:  # Checked at once, since some searches parse nothing.
            self._parser = load_parser(reader.folder, reader.settings, parser)
        self._scanned: tuple[Catalog | None, list[set[Tuple]]] = None, []

    @classmethod
    def open(
        cls,
        index: StrPath = DEFAULT_INDEX,
        *,
        parser: StrPath | None = None,
        encoder: StrPath | None = None,
    ) -> Self:
        """Open the index in a folder. `parser` and `encoder` say where its models are now."""
        return cls(IndexReader(Path(index)), parser, encoder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the index."""
        self._reader.close()

    def search(
        self,
        query: str | SceneGraph,
        top: int = 10,
        *,
        scorer: Scorer = "default",
        strict: bool = False,
        exhaustive: bool = False,
    ) -> list[Hit]:
        """Return the images that best match a text or a graph, best first; none if none match."""
        return next(self.answers([query], Options(top, scorer, strict, exhaustive))).hits

    def answers(self, queries: Sequence[str | SceneGraph], options: Options) -> Iterator[Answer]:
        """Answer queries in order. Their texts are parsed in batches."""
        if isinstance(queries, str) or not all(isinstance(q, str | SceneGraph) for q in queries):
            raise TypeError("A query is a str or a SceneGraph, and `answers` takes a list of them.")
        texts = [query for query in queries if isinstance(query, str)]
        for text in texts:
            options.check(text)
        if options.scorer != "paper" and not options.verbatim:
            catalog = self._reader.catalog()
            texts = [correct(text, catalog) for text in texts]
        parses = self._parser.parse_all(texts) if texts else iter(())
        for query in queries:
            if isinstance(query, str):
                parse = next(parses)
                answer = self._retrying(self._answer, parse, options)
                yield replace(answer, corrected=parse.text if parse.text != query else None)
            else:
                yield self._retrying(self._answer, folded(query), options)

    def like(self, image: str, options: Options | None = None) -> Answer:
        """Return the images whose graphs are most like that of an indexed image."""
        return self._retrying(self._like, image, options or Options())

    @cached_property
    def _parser(self) -> Parser:
        parser = load_parser(self._reader.folder, self._reader.settings, None)
        if parser.identity != self._reader.settings["parser"]:
            _log.info("An earlier parser built this index. `sgret index` will parse it again.")
        return parser

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self._reader.folder, self._reader.settings, self._encoder_folder)

    def _retrying(self, job: Callable[..., Answer], *arguments: object) -> Answer:
        while True:
            with suppress(IndexChanged):
                return job(self._reader.catalog(), *arguments)

    def _like(self, catalog: Catalog, name: str, options: Options) -> Answer:
        with self._reader.database(catalog) as db:
            record = read_record(db, image_id := find(db, name))
        parse = Parse(name, tuple(self._parses(catalog, [record]).values()))
        return self._answer(catalog, parse, options, catalog.image_ids == image_id)

    def _answer(
        self,
        catalog: Catalog,
        asked: Parse | SceneGraph,
        options: Options,
        skip: np.ndarray | None = None,
    ) -> Answer:
        graph = asked.graph if isinstance(asked, Parse) else asked
        if options.scorer == "paper":
            return self._by_paper(catalog, graph, options, skip)
        readings = (
            [*map(read, asked.sentences)] if isinstance(asked, Parse) else [read_graph(graph)]
        )
        (query,) = prepare([graph], [readings], catalog, self._encoder.encode)
        wanted = options.top + (skip is not None)
        ranking = rank(query, catalog, wanted, exhaustive=options.exhaustive, strict=options.strict)
        hits = [
            explain.default_hit(query, *ranking.evidence_on(at), record.image, score)
            for at, record, score in self._best(catalog, ranking.scores, options, skip)
        ]
        return Answer(hits, graph, tuple(query.facts[at].shown() for at in query.shown))

    def _by_paper(
        self, catalog: Catalog, graph: SceneGraph, options: Options, skip: np.ndarray | None
    ) -> Answer:
        tuples = lemma_tuples(graph)
        if options.exhaustive:
            asked = set(tuples)
            scores = np.zeros(catalog.places)
            scores[catalog.present] = [
                f_score(asked, has) * (asked <= has or not options.strict)
                for has in self._scan(catalog)
            ]
        else:
            scores = paper_scores(tuples, catalog, strict=options.strict)
        best = self._best(catalog, scores, options, skip)
        parses = self._parses(catalog, [record for _, record, _ in best])
        hits = [explain.paper_hit(tuples, record, parses, score) for _, record, score in best]
        return Answer(hits, graph, tuple(tuples))

    def _best(
        self, catalog: Catalog, scores: Scores, options: Options, skip: np.ndarray | None
    ) -> list[tuple[int, Record, float]]:
        """Return the best images' places, records and scores. Names break ties."""
        scores = scores if skip is None else scores * ~skip
        found = [
            (int(places.start + at), int(segment.image_ids[at]))
            for segment, places in catalog.parts()
            for at in best_of(scores[places], options.top)
        ]
        least = min(nlargest(options.top, (scores[at] for at, _ in found)), default=0)
        with self._reader.database(catalog) as db:
            best = [
                (at, read_record(db, i), float(scores[at]))
                for at, i in found
                if scores[at] >= least
            ]
        best.sort(key=lambda hit: (-hit[2], hit[1].image.name, str(hit[1].image.path)))
        return best[: options.top]

    def _parses(self, catalog: Catalog, records: Sequence[Record]) -> dict[str, Sentence]:
        with self._reader.database(catalog) as db:
            return stored_parses(db, {text for record in records for text in record.texts()})

    def _scan(self, catalog: Catalog) -> list[set[Tuple]]:
        """Return each present image's tuples from the stored graphs, without the posting lists."""
        if self._scanned[0] is not catalog:
            with self._reader.database(catalog) as db:
                ids = catalog.image_ids[catalog.present].tolist()
                records = [read_record(db, image_id) for image_id in ids]
            parses = self._parses(catalog, records)
            tuples = {text: lemma_tuples(sentence.graph) for text, sentence in parses.items()}
            by_image = [{t for text in record.texts() for t in tuples[text]} for record in records]
            self._scanned = catalog, by_image
        return self._scanned[1]
