"""The swap test: how often each ranker prefers the worse image of a pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgret.benchmarks.baselines import Settings, TextSearch
from sgret.benchmarks.collection import Collection
from sgret.benchmarks.data import has_data
from sgret.benchmarks.metrics import Ranks, interval
from sgret.benchmarks.pairs import Pair, minimal_pairs, sugarcrepe
from sgret.benchmarks.retrieval import text_baselines
from sgret.index.memo import Memo
from sgret.options import Split
from sgret.retrieval.fusion import fuse, shipped_weights
from sgret.retrieval.text_scores import Scores


class Paired:
    """All the images of some pairs as one collection."""

    def __init__(self, pairs: Sequence[Pair], memo: Memo) -> None:
        self.collection = Collection([i for p in pairs for i in (p.better, p.worse)], memo)
        self.texts = [pair.query for pair in pairs]
        self.kinds = np.array([pair.kind for pair in pairs])
        places = self.collection.places
        self.images = np.array([[places[p.better.name], places[p.worse.name]] for p in pairs])

    def features(self) -> Scores:
        """Return the default ranker's features by pair, with the better image first."""
        queries = self.collection.queries(self.texts)
        return np.array(list(map(self.collection.features, queries, self.images)))


def errors(scores: NDArray[np.floating]) -> Scores:
    """Return 1 for each pair whose worse image wins, and a half for each tie."""
    return 1 - Ranks.of(scores, [0] * len(scores)).recall(1)


def swap_test(split: Split, memo: Memo) -> dict[str, Any]:
    """Return each ranker's share of errors on each kind of pair."""
    baselines, skipped = text_baselines()
    sets = {"minimal-pairs": minimal_pairs(split)}
    if has_data("sugarcrepe/swap_att.json"):
        sets = {"sugarcrepe": sugarcrepe(split)} | sets
    else:
        skipped["sugarcrepe"] = "$SGRET_DATA has no sugarcrepe folder."
    results = {}
    for name, pairs in sets.items():
        paired = Paired(pairs, memo)
        collection = paired.collection
        search = TextSearch(collection.texts, paired.texts, memo.encode)
        whole: dict[str, NDArray[np.floating]] = {
            "paper": collection.paper_scores(paired.texts),
            **{baseline: search.scores(baseline, Settings()) for baseline in baselines},
        }
        wrong = {"default": errors(fuse(paired.features(), shipped_weights()))} | {
            ranker: errors(np.take_along_axis(scores, paired.images, axis=1))
            for ranker, scores in whole.items()
        }
        for kind in dict.fromkeys(paired.kinds.tolist()):
            chosen = np.flatnonzero(paired.kinds == kind)
            results[f"{name}/{kind}"] = {
                "pairs": len(chosen),
                "errors": {ranker: float(each[chosen].mean()) for ranker, each in wrong.items()},
                "intervals": {r: interval(each[chosen], chosen) for r, each in wrong.items()},
            }
    return {"suite": "swaps", "split": split, "results": results, "skipped": skipped}
