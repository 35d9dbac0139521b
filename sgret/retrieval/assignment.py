"""One-to-one matching: no fact of an image answers two facts of a query."""

from typing import Any

import lap
import numpy as np

from sgret.index.postings import Ints
from sgret.retrieval.matching import Links
from sgret.retrieval.text_scores import Scores

_STEPS = 10_000
_SMALL = 128  # Up to this side, a table is made square for `lap`.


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
    """Solve each image's assignment."""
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
    heights, widths = (np.where(sides <= _SMALL, sides, each) for each in (heights, widths))
    sizes, firsts = heights * widths, np.cumsum(heights) - heights
    cells = (np.cumsum(sizes) - sizes)[groups] + rows * widths[groups] + columns
    np.minimum.at(tables := np.zeros(sizes.sum()), cells, costs)
    shapes = zip(np.cumsum(sizes).tolist(), heights.tolist(), widths.tolist(), strict=True)
    taken = [_columns(tables[end - h * w : end].reshape(h, w)) for end, h, w in shapes]
    on_path = np.concatenate(taken)[firsts[groups] + rows] == columns
    chosen: Links = links[on_path & (tables[cells] == costs)]
    return chosen


def _columns(costs: Scores) -> Any:
    """Return each row's column, or -1. SciPy suits large tables, but takes 0.3 s to import."""
    if max(costs.shape) <= _SMALL:
        return lap.lapjv(costs, return_cost=False)[0]
    from scipy.optimize import linear_sum_assignment

    taken, (rows, columns) = np.full(len(costs), -1), linear_sum_assignment(costs)
    taken[rows] = columns
    return taken
