"""The FAISS index of a segment's sentence vectors, whose structure follows its size."""

import math
from collections.abc import Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from sgret.index.encoder import DIMENSIONS, Floats
from sgret.index.postings import Ints

FLAT_UP_TO = 30_000  # Sentences. Above this, only the lists near a query are scanned.
_SAMPLE_A_LIST, _ROUNDS = 40, 8
_PROBED_SHARE = 0.03
_SCANNED_A_NEIGHBOUR = 12


def index_of(blocks: Sequence[NDArray[np.float16]]) -> Any:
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
        index.train(np.concatenate([block[::stride] for block in blocks], dtype=np.float32))
        index.make_direct_map()
    for block in blocks:
        index.add(block.astype(np.float32))
    return index


def nearest(
    index: Any, vector: Floats, count: int, allowed: NDArray[np.uint8] | None
) -> tuple[Floats, Ints]:
    """Return the cosines and rows of up to `count` nearest sentences, among the bits `allowed`."""
    options = {} if allowed is None else {"sel": faiss.IDSelectorBitmap(allowed)}
    if isinstance(index, faiss.IndexIVF):
        share = max(_PROBED_SHARE, _SCANNED_A_NEIGHBOUR * count / index.ntotal)
        settings = faiss.SearchParametersIVF(nprobe=math.ceil(share * index.nlist), **options)
    else:
        settings = faiss.SearchParameters(**options)
    cosines, rows = index.search(vector[None], min(count, index.ntotal), params=settings)
    return cosines[rows >= 0], rows[rows >= 0]
