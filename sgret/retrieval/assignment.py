"""One-to-one matching: no fact of an image answers two facts of a query."""

import lap
import numpy as np

from sgret.index.postings import Ints
from sgret.retrieval.matching import Links
from sgret.retrieval.text_scores import Scores

_STEPS = 10_000


def assign(links: Links, preference: Scores) -> Links:
    """Return the links of each image that share no fact and have the greatest total strength.

    Among equally strong links, the one with the highest `preference` is taken.
    """
    links = links[np.lexsort((-preference, -links["strength"], links["asked"], links["image"]))]
    first = np.ones(len(links), bool)
    first[1:] = (np.diff(links["image"]) != 0) | (np.diff(links["asked"]) != 0)
    best = links[first]
    # Where every query fact's best link is its own, that is the optimum already.
    _, places, uses = np.unique(best["row"], return_index=True, return_counts=True)
    contested = np.unique(best["image"][places[uses > 1]])
    if not len(contested):
        return best
    solved = _solve(links[np.isin(links["image"], contested)])
    return np.concatenate([best[~np.isin(best["image"], contested)], solved])


def _solve(links: Links) -> Links:
    """Solve each image's assignment, with `lap` because importing SciPy's solver takes 0.3 s."""
    _, starts, groups = np.unique(links["image"], return_index=True, return_inverse=True)

    def numbered(values: Ints) -> tuple[Ints, Ints]:
        """Number each image's distinct values from 0, and count them."""
        keys, numbers = np.unique(groups << 40 | values, return_inverse=True)
        counts = np.bincount(keys >> 40)
        return numbers - (np.cumsum(counts) - counts)[groups], counts

    (rows, heights), (columns, widths) = numbered(links["asked"]), numbered(links["row"])
    # Whole numbers, in which the links' order of preference breaks ties.
    scale = (np.bincount(groups) * heights)[groups]
    costs = np.arange(len(links)) - starts[groups] - np.round(links["strength"] * _STEPS) * scale
    sides = np.maximum(heights, widths)
    ends, firsts = np.cumsum(sides**2), np.cumsum(sides) - sides
    cells = (ends - sides**2)[groups] + rows * sides[groups] + columns
    np.minimum.at(tables := np.zeros(ends[-1]), cells, costs)
    taken = [
        lap.lapjv(tables[end - side * side : end].reshape(side, side), return_cost=False)[0]
        for end, side in zip(ends.tolist(), sides.tolist(), strict=True)
    ]
    on_path = np.concatenate(taken)[firsts[groups] + rows] == columns
    chosen: Links = links[on_path & (tables[cells] == costs)]
    return chosen
