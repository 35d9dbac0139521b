"""Fitting the default ranker's weights on the dev splits."""

import numpy as np

from sgret.benchmarks.collection import Collection
from sgret.benchmarks.datasets import Task, load_task
from sgret.benchmarks.optimise import Choices, optimise
from sgret.benchmarks.pairs import Pair, minimal_pairs, sugarcrepe
from sgret.benchmarks.swaps import Paired
from sgret.index.memo import Memo
from sgret.options import Dataset, Split
from sgret.retrieval.candidates import candidates
from sgret.retrieval.evidence import AGAINST, FOR
from sgret.retrieval.ranking import CANDIDATES
from sgret.retrieval.text_scores import bm25

_DATASETS: tuple[Dataset, ...] = ("coco", "flickr30k", "visual-genome")
# Importance of each kind of pair beside a retrieval set's 1, and how much finer its margins are.
_SUGARCREPE, _MINIMAL = (0.1, 2.0), (0.2, 1.5)


def task_choices(task: Task, memo: Memo) -> Choices:
    """Return each query's right image and the prefilter's other candidates, padded with zeros."""
    collection = Collection(task.images, memo)
    texts, right = collection.asked(task.questions)
    features = np.zeros((len(texts), 2 * CANDIDATES, len(FOR + AGAINST)))
    for row, (query, answer) in enumerate(zip(collection.queries(texts), right, strict=True)):
        others = candidates(
            query, collection.catalog, bm25(query.word_keys, collection.catalog), CANDIDATES
        )
        images = np.append(answer, others[others != answer])
        features[row, : len(images)] = collection.features(query, images)
        memo.progress(f"Examining {task.dataset}", row + 1, len(texts))
    return Choices(task.dataset, features[:, : features.any(axis=(0, 2)).sum()])


def pair_choices(
    pairs: list[Pair], memo: Memo, importance: float, sharpness: float
) -> list[Choices]:
    """Return one set of choices for each kind of pair."""
    paired = Paired(pairs, memo)
    features, kinds = paired.features(), dict.fromkeys(paired.kinds.tolist())
    return [Choices(k, features[paired.kinds == k], importance, sharpness) for k in kinds]


def split_choices(split: Split, memo: Memo) -> list[Choices]:
    """Return the three retrieval sets, SugarCrepe++ and the minimal pairs."""
    tasks, swaps = [load_task(dataset, split) for dataset in _DATASETS], sugarcrepe(split)
    return [
        *(task_choices(task, memo) for task in tasks),
        *pair_choices(swaps, memo, *_SUGARCREPE),
        *pair_choices(minimal_pairs(split), memo, *_MINIMAL),
    ]


def fit(dev: list[Choices]) -> dict[str, float]:
    """Return the weights by name, as `weights.json` has them."""
    return dict(zip(FOR + AGAINST, optimise(dev).round(4).tolist(), strict=True))
