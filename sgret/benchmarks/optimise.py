"""Finding the weights under which the right image most surely comes first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from sgret.retrieval.evidence import AGAINST, FOR
from sgret.retrieval.fusion import fuse
from sgret.retrieval.text_scores import Scores

_SHARPNESS = 40.0
# Keeps a hopeless query, such as one that fits many images as well, from steering the weights.
_FLOOR = 0.02
_SHRINKAGE = 1e-3
# Some features decide only cases that the data has few of, such as two objects of one name.
_LEAST_FOR, _LEAST_AGAINST = 0.015, 0.1
# A held-out caption seldom has every fact of the others, but a typed query expects just that.
_LEAST_EVERY_FACT = 0.1


@dataclass(frozen=True, slots=True)
class Choices:
    """Features by query, candidate and feature. Each query's right image is its first candidate."""

    name: str
    features: Scores
    importance: float = 1.0
    sharpness: float = 1.0


def loss(weights: Scores, sets: Sequence[Choices]) -> tuple[float, Scores]:
    """Return the cross-entropy of choosing each right image, summed over sets, and its gradient.

    The weights of the evidence for are not scaled to sum to 1 here: their sum sets the sharpness.
    """
    split = len(FOR)
    total = _SHRINKAGE * float(weights @ weights)
    gradient = 2 * _SHRINKAGE * weights
    for choices in sets:
        features = choices.features
        kept = np.exp(-features[..., split:] @ weights[split:])
        sharpness = _SHARPNESS * choices.sharpness
        logits = sharpness * weights[:split].sum() * fuse(features, weights)
        chances = softmax(logits, axis=1)
        right = chances[:, :1].copy()
        total -= choices.importance * float(np.log(right + _FLOOR).mean())
        chances[:, 0] -= 1
        slopes = chances * right / (right + _FLOOR) * choices.importance / len(features)
        gradient[:split] += sharpness * np.tensordot(slopes * kept, features[..., :split])
        gradient[split:] -= np.tensordot(slopes * logits, features[..., split:])
    return total, gradient


def optimise(sets: Sequence[Choices]) -> Scores:
    """Return the best weights in which every feature counts at least a little."""
    bounds = [(_LEAST_FOR, None)] * len(FOR) + [(_LEAST_AGAINST, None)] * len(AGAINST)
    bounds[FOR.index("every_fact")] = (_LEAST_EVERY_FACT, None)
    start = np.full(len(bounds), 0.1)
    weights: Scores = minimize(loss, start, (sets,), "L-BFGS-B", jac=True, bounds=bounds).x
    weights[: len(FOR)] /= weights[: len(FOR)].sum()
    return weights
