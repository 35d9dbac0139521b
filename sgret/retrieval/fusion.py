"""The default score: a weighted mean of the evidence for, shrunk by the evidence against."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from sgret.retrieval.evidence import AGAINST, FOR, Evidence
from sgret.retrieval.text_scores import Scores

WEIGHTS = Path(__file__).with_name("weights.json")


@cache
def shipped_weights() -> Scores:
    """Return the weights that `sgret fit` found, in the order of the features."""
    named = json.loads(WEIGHTS.read_bytes())
    return np.array([named[name] for name in FOR + AGAINST])


def fuse(features: Scores, weights: Scores) -> Scores:
    """Return scores from 0 to 1 for features along the last axis."""
    weighted = features * weights
    support = weighted[..., : len(FOR)].sum(axis=-1) / weights[: len(FOR)].sum()
    scores: Scores = support.clip(0, 1) * np.exp(-weighted[..., len(FOR) :].sum(axis=-1))
    return scores


def score(evidence: Evidence) -> Scores:
    """Return each candidate's score, as a share of what an ideal image would get for this query."""
    weights = shipped_weights()
    return np.minimum(fuse(evidence.features, weights) / fuse(evidence.ideal, weights), 1.0)
