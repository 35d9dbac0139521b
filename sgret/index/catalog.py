"""One state of an index's search tables: its segments, less the images removed from them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from sgret.index.encoder import Floats
from sgret.index.extract import Extract, extract, spans
from sgret.index.neighbours import Neighbours
from sgret.index.postings import Ints
from sgret.index.tables import Tables

Posted = tuple[Ints, NDArray[np.uint16]]

_UNEVEN, _FEWEST = 3, 400


class Catalog:
    """Images have places that run on from segment to segment. A removed image keeps its place.

    No look-up returns a removed image, so counts are those of a fresh index.
    """

    def __init__(self, segments: Sequence[Tables], removed: Ints | None = None) -> None:
        self.segments = segments
        self.removed = np.empty(0, np.int64) if removed is None else removed
        self.starts: list[int] = np.cumsum([0, *map(len, segments)]).tolist()
        self.places = self.starts[-1]
        self.size: int = self.places - len(self.removed)
        self.sentences = sum(int(tables.sentence_starts[-1]) for tables in segments)
        self.present = np.ones(self.places, bool)
        self.present[self.removed] = False
        # Not of a method: a cycle would keep the segments' files open until it was collected.
        masked = self.present if len(self.removed) else None
        self._posted = lru_cache(256)(partial(_gather, segments, self.starts, masked))

    def parts(self) -> Iterator[tuple[Tables, slice]]:
        """Yield each segment with its places."""
        return zip(self.segments, map(slice, self.starts, self.starts[1:]), strict=True)

    def words(self, key: str) -> Posted:
        """Return the images that have a word, in order, and its count in each."""
        return self._posted("words", key)

    def tuples(self, key: str) -> Ints:
        """Return the images that have a tuple, in order."""
        return self._posted("tuples", key)[0]

    def nearest(self, vector: Floats, count: int) -> Ints:
        """Return the image of each of the nearest `count` sentences, best first."""
        cosines, images = [np.empty(0, np.float32)], [np.empty(0, np.int64)]
        for (tables, places), each in zip(self.parts(), self._neighbours, strict=True):
            # Like texts are spread over the segments, though not evenly.
            share = min(_UNEVEN * tables.sentence_starts[-1] / self.sentences, 1)
            found, rows = each.nearest(vector, min(count, math.ceil(share * count) + _FEWEST))
            cosines.append(found)
            images.append(tables.images_of(rows) + places.start)
        order = np.argsort(-np.concatenate(cosines), kind="stable")[:count]
        return np.concatenate(images)[order]

    def extract(self, images: Ints) -> Extract:
        """Return the facts and sentences of some images, whose places are in order."""
        return extract(self._runs(images))

    def vectors(self, images: Ints) -> tuple[Floats, Ints]:
        """Return only their sentences' vectors, and each one's place in `images`."""
        vectors, sizes = [], []
        for tables, run in self._runs(images):
            rows, owners = spans(tables.sentence_starts, run)
            vectors.append(tables.sentence_vectors.reconstruct_batch(rows))
            sizes.append(np.bincount(owners))
        return np.concatenate(vectors), np.arange(len(images)).repeat(np.concatenate(sizes))

    def term_vector(self, term: str) -> Floats | None:
        """Return a term's vector, if any segment has the term."""
        having = (tables for tables in self.segments if term in tables.term_ids)
        return next((t.term_vectors[t.term_ids[term]].astype(np.float32) for t in having), None)

    @cached_property
    def terms(self) -> list[str]:
        """The terms of all segments."""
        return list(dict.fromkeys(term for tables in self.segments for term in tables.terms))

    @cached_property
    def image_ids(self) -> Ints:
        """Each place's row in the database."""
        return _joined([tables.image_ids for tables in self.segments])

    @cached_property
    def tuple_counts(self) -> Ints:
        """The number of distinct tuples at each place."""
        return _joined([tables.tuple_counts for tables in self.segments])

    @cached_property
    def _neighbours(self) -> list[Neighbours]:
        def sentences(tables: Tables, present: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
            return None if present.all() else present.repeat(np.diff(tables.sentence_starts))

        parts = self.parts()
        return [Neighbours(t.sentence_vectors, sentences(t, self.present[at])) for t, at in parts]

    def _runs(self, images: Ints) -> list[tuple[Tables, Ints]]:
        runs = np.split(images, images.searchsorted(self.starts[1:-1]))
        parts = zip(self.segments, runs, self.starts, strict=False)
        return [(tables, run - start) for tables, run, start in parts if len(run)]


def _gather(
    segments: Sequence[Tables],
    starts: list[int],
    present: NDArray[np.bool_] | None,
    name: str,
    key: str,
) -> Posted:
    found = [getattr(tables, name).get(key) for tables in segments]
    images = _joined([own + start for (own, _), start in zip(found, starts, strict=False)])
    counts = np.concatenate([np.empty(0, np.uint16), *(own for _, own in found)])
    kept = slice(None) if present is None else present[images]
    return images[kept], counts[kept]


def _joined(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *arrays])
