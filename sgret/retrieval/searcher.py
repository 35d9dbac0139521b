"""Searching an index."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from sgret.errors import InputError
from sgret.index.encoder import Encoder
from sgret.index.memo import stored_parses
from sgret.index.models import load_encoder, load_parser
from sgret.index.reader import IndexChanged, IndexReader
from sgret.index.records import Record, read_record, read_records
from sgret.index.tables import Tables
from sgret.options import DEFAULT_INDEX, Scorer, StrPath
from sgret.parsing.graph import SceneGraph, Tuple, f_score
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.meaning.reading import read, read_graph
from sgret.parsing.parser import Parse, Parser, Sentence
from sgret.parsing.text import MAX_QUERY_CHARACTERS, check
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
        self._scanned: tuple[Tables | None, list[set[Tuple]]] = None, []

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
            tables = self._reader.tables()
            texts = [correct(text, tables) for text in texts]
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
                return job(self._reader.tables(), *arguments)

    def _like(self, tables: Tables, name: str, options: Options) -> Answer:
        check(name, "image's name", MAX_QUERY_CHARACTERS)
        with self._reader.database(tables) as db:
            found = read_records(db, name)
        if not found:
            raise InputError(f"The index has no image named {name!r}.")
        if len(found) > 1:
            paths = " or ".join(str(record.image.path) for record in found.values())
            raise InputError(f"Several images are named {name!r}. Give one's path: {paths}")
        (image_id,) = found
        parse = Parse(name, tuple(self._parses(tables, [found[image_id]]).values()))
        return self._answer(tables, parse, options, tables.image_ids == image_id)

    def _answer(
        self,
        tables: Tables,
        asked: Parse | SceneGraph,
        options: Options,
        skip: np.ndarray | None = None,
    ) -> Answer:
        graph = asked.graph if isinstance(asked, Parse) else asked
        if options.scorer == "paper":
            return self._by_paper(tables, graph, options, skip)
        readings = (
            [*map(read, asked.sentences)] if isinstance(asked, Parse) else [read_graph(graph)]
        )
        (query,) = prepare([graph], [readings], tables, self._encoder.encode)
        wanted = options.top + (skip is not None)
        ranking = rank(query, tables, wanted, exhaustive=options.exhaustive, strict=options.strict)
        hits = [
            explain.default_hit(query, tables, *ranking.evidence_on(at), record.image, score)
            for at, record, score in self._best(tables, ranking.scores, options, skip)
        ]
        return Answer(hits, graph, tuple(query.facts[at].shown() for at in query.shown))

    def _by_paper(
        self, tables: Tables, graph: SceneGraph, options: Options, skip: np.ndarray | None
    ) -> Answer:
        tuples = lemma_tuples(graph)
        if options.exhaustive:
            asked = set(tuples)
            scores = np.array(
                [
                    f_score(asked, has) * (asked <= has or not options.strict)
                    for has in self._scan(tables)
                ]
            )
        else:
            scores = paper_scores(tuples, tables, strict=options.strict)
        best = self._best(tables, scores, options, skip)
        parses = self._parses(tables, [record for _, record, _ in best])
        hits = [explain.paper_hit(tuples, record, parses, score) for _, record, score in best]
        return Answer(hits, graph, tuple(tuples))

    def _best(
        self, tables: Tables, scores: Scores, options: Options, skip: np.ndarray | None
    ) -> list[tuple[int, Record, float]]:
        best = best_of(scores if skip is None else scores * ~skip, options.top).tolist()
        with self._reader.database(tables) as db:
            return [
                (at, read_record(db, int(tables.image_ids[at])), float(scores[at])) for at in best
            ]

    def _parses(self, tables: Tables, records: Sequence[Record]) -> dict[str, Sentence]:
        with self._reader.database(tables) as db:
            return stored_parses(db, {text for record in records for text in record.texts()})

    def _scan(self, tables: Tables) -> list[set[Tuple]]:
        """Return every image's tuples from the stored graphs, without the posting lists."""
        if self._scanned[0] is not tables:
            with self._reader.database(tables) as db:
                records = [read_record(db, image_id) for image_id in tables.image_ids.tolist()]
            parses = self._parses(tables, records)
            tuples = {text: lemma_tuples(sentence.graph) for text, sentence in parses.items()}
            by_image = [{t for text in record.texts() for t in tuples[text]} for record in records]
            self._scanned = tables, by_image
        return self._scanned[1]
