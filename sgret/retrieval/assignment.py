"""One-to-one matching: no fact of an image answers two facts of a query."""

import numpy as np

from sgret.retrieval.matching import Links


def assign(links: Links, preference: np.ndarray) -> Links:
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
    from scipy.optimize import linear_sum_assignment

    chosen = []
    for group in np.split(links, np.flatnonzero(np.diff(links["image"])) + 1):
        rows, columns = np.unique(group["row"], return_inverse=True)
        shape = group["asked"][-1] + 1, len(rows)
        strengths, places = np.zeros(shape), np.full(shape, -1)
        # Written last to first, so that the best of two links between the same facts stays.
        order = np.arange(len(group))
        at = group["asked"][::-1], columns[::-1]
        strengths[at], places[at] = (group["strength"] - 1e-12 * order)[::-1], order[::-1]
        taken = places[linear_sum_assignment(strengths, maximize=True)]
        chosen.append(group[taken[taken >= 0]])
    return np.concatenate(chosen)
