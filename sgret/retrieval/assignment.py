"""One-to-one matching: no fact of an image answers two facts of a query."""

import lap
import numpy as np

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
    chosen = []
    for group in np.split(links, np.flatnonzero(np.diff(links["image"])) + 1):
        asked, rows = np.unique(group["asked"], return_inverse=True)
        found, columns = np.unique(group["row"], return_inverse=True)
        costs, places = np.zeros((len(asked), len(found))), np.full((len(asked), len(found)), -1)
        # Whole numbers, in which the links' order of preference breaks ties. They are written
        # last to first, so that the better of two links between the same facts stays.
        order = np.arange(len(group))
        cost = order - np.round(group["strength"] * _STEPS) * len(group) * len(asked)
        costs[rows[::-1], columns[::-1]], places[rows[::-1], columns[::-1]] = (
            cost[::-1],
            order[::-1],
        )
        _, taken, _ = lap.lapjv(costs, extend_cost=True)
        taken = places[taken >= 0, taken[taken >= 0]]
        chosen.append(group[taken[taken >= 0]])
    return np.concatenate(chosen)
