"""The paper's score: the F-score between two sets of lemmatised tuples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sgret.index.catalog import Catalog
from sgret.index.keys import tuple_key
from sgret.parsing.graph import Tuple


def paper_scores(
    tuples: Sequence[Tuple], catalog: Catalog, *, strict: bool = False
) -> NDArray[np.float64]:
    """Return `2 × matches / (|query| + |image|)` for every image; 0 where nothing matches.

    The posting lists give every image that shares a tuple, so no prefilter can miss one.
    """
    matches = np.zeros(catalog.places)
    for lemmas in tuples:
        matches[catalog.tuples(tuple_key(lemmas))] += 1
    if strict:
        matches *= matches == len(tuples)
    scores: NDArray[np.float64] = 2 * matches / np.maximum(len(tuples) + catalog.tuple_counts, 1)
    return scores
