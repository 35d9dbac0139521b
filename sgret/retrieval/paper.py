"""The paper's score: the F-score between two sets of lemmatised tuples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sgret.index.tables import Tables, tuple_key
from sgret.parsing.graph import Tuple


def paper_scores(
    tuples: Sequence[Tuple], tables: Tables, *, strict: bool = False
) -> NDArray[np.float64]:
    """Return `2 × matches / (|query| + |image|)` for every image; 0 where nothing matches.

    The posting lists give every image that shares a tuple, so no prefilter can miss one.
    """
    matches = np.zeros(len(tables))
    for lemmas in tuples:
        matches[tables.tuples.get(tuple_key(lemmas))[0]] += 1
    if strict:
        matches *= matches == len(tuples)
    scores: NDArray[np.float64] = 2 * matches / np.maximum(len(tuples) + tables.tuple_counts, 1)
    return scores
