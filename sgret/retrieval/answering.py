"""One query against one state of an index, under each scorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from weakref import WeakKeyDictionary

import numpy as np

from sgret.index.catalog import Catalog
from sgret.index.encoder import Floats
from sgret.index.images import Image
from sgret.index.parsed import ParsedImage, parsed_images
from sgret.index.reader import IndexReader
from sgret.index.records import read_record
from sgret.parsing.graph import SceneGraph, Tuple, f_score
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.meaning.reading import read, read_graph
from sgret.parsing.parser import Parse
from sgret.retrieval import explain
from sgret.retrieval.candidates import top
from sgret.retrieval.hits import Answer
from sgret.retrieval.keywords import keyword_scores, keywords
from sgret.retrieval.options import Options
from sgret.retrieval.paper import paper_scores
from sgret.retrieval.query import prepare
from sgret.retrieval.ranking import rank
from sgret.retrieval.text_scores import Scores

_SCANNED: WeakKeyDictionary[Catalog, list[set[Tuple]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Search:
    """`skip` is the id of an image that is not to be a hit."""

    reader: IndexReader
    catalog: Catalog
    options: Options
    skip: int | None = None

    def by_default(
        self, asked: Parse | SceneGraph, encode: Callable[[Sequence[str]], Floats]
    ) -> Answer:
        """Answer by the default ranker."""
        graph = asked.graph if isinstance(asked, Parse) else asked
        readings = (
            [*map(read, asked.sentences)] if isinstance(asked, Parse) else [read_graph(graph)]
        )
        (query,) = prepare([graph], [readings], self.catalog, encode)
        wider = replace(self.options, top=self.options.top + (self.skip is not None))
        ranking = rank(query, self.catalog, wider)
        best = {at: (image, score) for at, image, score in self._best(ranking.scores)}
        explained = {
            at: explain.default_hit(query, evidence, place, *best[at])
            for at, evidence, place in ranking.evidence_on(list(best))
        }
        hits = [explained[at] for at in best]
        facts = dict.fromkeys(query.facts[at].shown() for at in query.shown)
        return Answer(hits, tuple(facts))

    def by_paper(self, graph: SceneGraph) -> Answer:
        """Answer by the paper's score."""
        tuples, strict = lemma_tuples(graph), self.options.strict
        if self.options.exhaustive:
            asked, scores = set(tuples), np.zeros(self.catalog.places)
            scores[self.catalog.present] = [
                f_score(asked, has) * (asked <= has or not strict)
                for has in _scan(self.reader, self.catalog)
            ]
        else:
            scores = paper_scores(tuples, self.catalog, strict=strict)
        shown = {lemmas: lemmas for lemmas in tuples}
        hits = [
            explain.exact_hit(shown, map(_tuples, found.parses), found, score)
            for found, score in self._best_parsed(scores)
        ]
        return Answer(hits, tuple(tuples))

    def by_keywords(self, text: str) -> Answer:
        """Answer by the words alone."""
        shown: dict[str, Tuple] = {key: (word,) for key, word in keywords(text).items()}
        scores = keyword_scores(list(shown), self.catalog, strict=self.options.strict)
        hits = [
            explain.exact_hit(shown, (keywords(p.text).keys() for p in found.parses), found, score)
            for found, score in self._best_parsed(scores)
        ]
        return Answer(hits, tuple(shown.values()))

    def _best(self, scores: Scores) -> list[tuple[int, Image, float]]:
        """Return the wanted images after their places, with their scores. Names break ties."""
        catalog, end = self.catalog, self.options.end
        if self.skip is not None:
            scores[catalog.image_ids == self.skip] = 0
        found = [
            (int(places.start + at), int(segment.image_ids[at]))
            for segment, places in catalog.parts()
            for at in top(scores[places], end)
        ]
        least = min(nlargest(end, (scores[at] for at, _ in found)), default=0)
        with self.reader.database(catalog) as db:
            best = [
                (at, read_record(db, image_id).image, float(scores[at]))
                for at, image_id in found
                if scores[at] >= least
            ]
        best.sort(key=lambda hit: (-hit[2], hit[1].name, str(hit[1].path)))
        return best[self.options.offset : end]

    def _best_parsed(self, scores: Scores) -> list[tuple[ParsedImage, float]]:
        best = self._best(scores)
        ids = [int(self.catalog.image_ids[at]) for at, _, _ in best]
        with self.reader.database(self.catalog) as db:
            return list(zip(parsed_images(db, ids), (score for *_, score in best), strict=True))


def _tuples(parse: Parse) -> set[Tuple]:
    return {lemmas for sentence in parse.sentences for lemmas in lemma_tuples(sentence.graph)}


def _scan(reader: IndexReader, catalog: Catalog) -> list[set[Tuple]]:
    """Return each present image's tuples from the stored graphs, without the posting lists."""
    if catalog not in _SCANNED:
        with reader.database(catalog) as db:
            images = parsed_images(db, catalog.image_ids[catalog.present].tolist())
            _SCANNED[catalog] = [set().union(*map(_tuples, each.parses)) for each in images]
    return _SCANNED[catalog]
