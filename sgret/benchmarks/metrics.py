"""Retrieval metrics as expected values over the orders of tied images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

Values = NDArray[np.float64]

CUTOFFS = (1, 5, 10)
_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Ranks:
    """For each query, the right image's rank is any of `above + 1` to `above + tied` alike.

    >>> ranks = Ranks(np.array([0, 3]), np.array([4, 1]))
    >>> ranks.recall(1).tolist(), ranks.expected().tolist()
    ([0.25, 0.0], [2.5, 4.0])
    """

    above: NDArray[np.int64]
    tied: NDArray[np.int64]

    @classmethod
    def of(cls, scores: NDArray[np.floating], right: Sequence[int]) -> Self:
        """Find each query's right image in scores that are queries × images."""
        own = scores[np.arange(len(scores)), right][:, None]
        return cls((scores > own).sum(axis=1), (scores == own).sum(axis=1))

    def recall(self, cutoff: int) -> Values:
        """Return each query's chance of a rank of `cutoff` or better."""
        return np.clip((cutoff - self.above) / self.tied, 0, 1)

    def expected(self) -> Values:
        """Return each query's expected rank."""
        return self.above + (self.tied + 1) / 2

    def reciprocal(self) -> Values:
        """Return each query's expected 1 / rank."""
        harmonic: Values = digamma(self.above + self.tied + 1) - digamma(self.above + 1)
        return harmonic / self.tied

    def per_query(self) -> dict[str, Values]:
        """Return the metrics that are means over queries."""
        return {f"recall@{k}": self.recall(k) for k in CUTOFFS} | {"mrr": self.reciprocal()}

    def summary(self) -> dict[str, float]:
        """Return Recall@1, 5 and 10, the mean reciprocal rank and the median expected rank."""
        means = {name: float(values.mean()) for name, values in self.per_query().items()}
        return means | {"median_rank": float(np.median(self.expected()))}


def interval(values: Values, groups: NDArray[np.int64]) -> tuple[float, float]:
    """Return the 95% bootstrap interval of a mean, resampling whole groups, such as images."""
    groups = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    drawn = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
