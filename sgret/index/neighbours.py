"""The FAISS index of a segment's sentence vectors, whose structure follows its size."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from sgret.gpu import vectors
from sgret.index.encoder import DIMENSIONS, Floats
from sgret.index.postings import Ints

FLAT_UP_TO = 30_000  # Sentences. Above this, only the lists near a query are scanned.
_SAMPLE_A_LIST, _ROUNDS = 40, 8
_PROBED_SHARE = 0.03
_SCANNED_A_NEIGHBOUR = 8
GPU_AFTER = 100  # Searches, since starting a GPU takes longer than a few of them.


def index_of(blocks: Sequence[NDArray[np.float16]], gpu: bool = False) -> Any:
    """Return an index that holds the rows of `blocks` exactly, in order."""
    size = sum(map(len, blocks))
    layout = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
    if size <= FLAT_UP_TO:
        index = faiss.IndexScalarQuantizer(DIMENSIONS, *layout)
    else:
        lists = round(3 * math.sqrt(size))
        centres = faiss.IndexFlatIP(DIMENSIONS)
        index = faiss.IndexIVFScalarQuantizer(centres, DIMENSIONS, lists, *layout, False)
        index.cp.niter, index.cp.min_points_per_centroid = _ROUNDS, 1
        stride = max(size // (_SAMPLE_A_LIST * lists), 1)
        sample = np.concatenate([block[::stride] for block in blocks], dtype=np.float32)
        if gpu and (assigner := vectors.flat_index(DIMENSIONS)) is not None:
            index.clustering_index = assigner
            with suppress(RuntimeError), vectors.LOCK:
                index.train(sample)
            index.clustering_index = None
        if not index.is_trained:
            index.train(sample)
        index.make_direct_map()
    for block in blocks:
        index.add(block.astype(np.float32))
    return index


class Neighbours:
    """Searches a segment's sentences: those that are `present`, or else all."""

    def __init__(self, index: Any, present: NDArray[np.bool_] | None) -> None:
        self._index, self._present, self._searches = index, present, 0
        self._bits = None if present is None else np.packbits(present, bitorder="little")

    def nearest(self, vector: Floats, count: int) -> tuple[Floats, Ints]:
        """Return the cosines and rows of up to `count` nearest sentences."""
        index, count = self._index, min(count, self._index.ntotal)
        listed = isinstance(index, faiss.IndexIVF)
        self._searches += 1
        worth = listed and self._searches > GPU_AFTER and count <= vectors.MOST_NEIGHBOURS
        if worth and self._on_gpu is not None:
            with suppress(RuntimeError), vectors.LOCK:
                cosines, rows = self._on_gpu.search(vector[None], count)
                return cosines[rows >= 0], self._rows[rows[rows >= 0]]
        options = {} if self._bits is None else {"sel": faiss.IDSelectorBitmap(self._bits)}
        if listed:
            share = max(_PROBED_SHARE, _SCANNED_A_NEIGHBOUR * count / index.ntotal)
            settings = faiss.SearchParametersIVF(nprobe=math.ceil(share * index.nlist), **options)
        else:
            settings = faiss.SearchParameters(**options)
        cosines, rows = index.search(vector[None], count, params=settings)
        return cosines[rows >= 0], rows[rows >= 0]

    @cached_property
    def _rows(self) -> Ints:
        every = np.arange(self._index.ntotal)
        return every if self._present is None else every[self._present]

    @cached_property
    def _on_gpu(self) -> Any:
        def blocks() -> Iterator[Floats]:
            yield from map(self._index.reconstruct_batch, np.array_split(self._rows, 16))

        return vectors.flat_index(DIMENSIONS, blocks())
