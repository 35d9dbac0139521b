"""Searching an index."""

import operator
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from sgret.index import records
from sgret.index.catalog import Catalog
from sgret.index.parsed import ParsedImage, parsed_images
from sgret.index.reader import IndexChanged, IndexReader
from sgret.options import DEFAULT_INDEX, Scorer, StrPath
from sgret.parsing.graph import SceneGraph
from sgret.parsing.parser import Parse
from sgret.retrieval.answering import Search
from sgret.retrieval.graph_query import folded
from sgret.retrieval.hits import Answer, Hit
from sgret.retrieval.language import Caution, caution
from sgret.retrieval.options import Options
from sgret.retrieval.query_models import QueryModels
from sgret.retrieval.spelling import correct

T = TypeVar("T")


class Searcher:
    """An open index. It is safe across threads, sees updates, and loads models on first use."""

    def __init__(
        self, reader: IndexReader, parser: StrPath | None = None, encoder: StrPath | None = None
    ) -> None:
        self._reader, self._folders = reader, (parser, encoder)
        self._loaded = QueryModels(reader.folder, reader.settings, parser, encoder)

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
        if not isinstance(options, Options):
            raise TypeError("`options` is an `Options`.")
        texts = [query for query in queries if isinstance(query, str)]
        for text in texts:
            options.check(text)
        if options.scorer == "keyword":
            yield from (self._retrying(self._answer, query, options) for query in queries)
            return
        catalog = self._reader.catalog()
        tidy = options.scorer == "default" and not options.verbatim
        mended = [correct(text, catalog) if tidy else text for text in texts]
        parses = self._models.parse_all(mended)
        for query in queries:
            if not isinstance(query, str):
                yield self._retrying(self._answer, folded(query), options)
                continue
            parse = next(parses)
            note, hopeless = caution(query, parse.text, catalog) if tidy else Caution()
            if hopeless:
                yield Answer([], (), note=note)
            else:
                answer = self._retrying(self._answer, parse, options)
                corrected = parse.text if parse.text != query else None
                yield replace(answer, corrected=corrected, amr=parse.amr, note=note)

    def like(self, image: StrPath | int, options: Options | None = None) -> Answer:
        """Return the images whose graphs are most like that of an indexed image."""
        found = self.image(image)
        sentences = sorted({s for p in found.parses for s in p.sentences}, key=lambda s: s.text)
        parse = Parse(". ".join(each.text for each in sentences), tuple(sentences))
        return self._retrying(self._answer, parse, options or Options(), found.id)

    def image(self, image: StrPath | int) -> ParsedImage:
        """Return an indexed image and its parses, by its name, its path or a hit's `id`."""
        key = image if isinstance(image, int) else os.fspath(image)
        return self._reading(lambda db: next(parsed_images(db, [records.find(db, key)])))

    def images(self, count: int, offset: int = 0) -> list[ParsedImage]:
        """Return some of the indexed images, in the order of their names."""
        Options(count, offset=offset)  # Checks them.
        count, offset = (min(operator.index(each), sys.maxsize) for each in (count, offset))
        return self._reading(
            lambda db: list(parsed_images(db, records.ids_by_name(db, count, offset)))
        )

    @property
    def size(self) -> int:
        """The number of images that a query can find."""
        return self._reader.catalog().size

    @property
    def _models(self) -> QueryModels:
        """The index may have been built anew, with other models."""
        if not self._loaded.suit(saved := self._reader.settings):
            self._loaded = QueryModels(self._reader.folder, saved, *self._folders)
        return self._loaded

    def _retrying(self, job: Callable[..., T], *arguments: object) -> T:
        while True:
            try:
                return job(self._reader.catalog(), *arguments)
            except IndexChanged:
                continue
            except (LookupError, ValueError, RuntimeError, TypeError, MemoryError):
                self._reader.check()
                raise

    def _reading(self, job: Callable[[sqlite3.Connection], T]) -> T:
        def read(catalog: Catalog) -> T:
            with self._reader.database(catalog) as db:
                return job(db)

        return self._retrying(read)

    def _answer(
        self,
        catalog: Catalog,
        asked: str | Parse | SceneGraph,
        options: Options,
        skip: int | None = None,
    ) -> Answer:
        search = Search(self._reader, catalog, options, skip)
        if isinstance(asked, str) or options.scorer == "keyword":
            return search.by_keywords(asked.text if isinstance(asked, Parse) else str(asked))
        if options.scorer == "paper":
            return search.by_paper(asked.graph if isinstance(asked, Parse) else asked)
        return search.by_default(asked, self._models.encode)
