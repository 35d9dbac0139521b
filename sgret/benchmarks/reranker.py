"""A small learned reranker over the default ranker's features, to compare the weights with.

It learns from `training/captions.tsv.gz` alone: from runs of captions that describe one picture,
and from captions with two words swapped or one replaced.
"""

import gzip
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sgret.benchmarks.data import data_file
from sgret.benchmarks.datasets import Task, hold_out
from sgret.benchmarks.fitting import pair_choices, task_choices
from sgret.benchmarks.metrics import Ranks
from sgret.benchmarks.optimise import Choices
from sgret.benchmarks.pairs import Pair, text_pair
from sgret.extras import require
from sgret.index.images import Description, Image
from sgret.index.memo import Memo
from sgret.parsing.graph import SceneGraph
from sgret.retrieval.fusion import fuse
from sgret.retrieval.text_scores import Scores

_CAPTIONS = 12_000
_SAME_PICTURE = 0.4  # The cosine to the run so far from which a caption continues it.
_HIDDEN, _STEPS = 32, 400


def _pictures(memo: Memo) -> list[Image]:
    """COCO's captions come in the order of their pictures, but do not name them."""
    with gzip.open(data_file("training/captions.tsv.gz"), "rt", encoding="utf-8") as file:
        rows = (line.rstrip("\n").split("\t") for line in file)
        texts = [text for text, source in rows if source == "coco"][:_CAPTIONS]
    vectors = memo.encode(texts)
    runs = [[0]]
    for at in range(1, len(texts)):
        if len(runs[-1]) == 5 or (vectors[runs[-1]] @ vectors[at]).mean() < _SAME_PICTURE:
            runs.append([])
        runs[-1].append(at)
    return [Image(str(r[0]), tuple(Description(texts[at]) for at in r)) for r in runs if len(r) > 2]


def _altered(text: str, graph: SceneGraph, rng: random.Random) -> Iterator[tuple[str, str]]:
    words = text.split()
    choices = {
        "swapped objects": [relation[::2] for relation in graph.relations],
        "swapped attributes": [
            (a[1], b[1]) for a in graph.attributes for b in graph.attributes if a[0] < b[0]
        ],
        "replaced relation": [
            (word, rng.choice(["under", "behind", "beside"])) for word in ("on", "in", "above")
        ],
    }
    for kind, options in choices.items():
        usable = [(a, b) for a, b in options if a != b and a in words]
        if usable := [(a, b) for a, b in usable if (b in words) != kind.startswith("replaced")]:
            a, b = rng.choice(usable)
            yield kind, " ".join({a: b, b: a}.get(word, word) for word in words)


def _swaps(images: Sequence[Image], memo: Memo) -> list[Pair]:
    """Take the two nearest captions of a picture for paraphrases, and alter one."""
    rng, pairs = random.Random(0), []
    parses = memo.parses(d.text for image in images for d in image.descriptions)
    for image in images:
        texts = [description.text for description in image.descriptions]
        vectors = memo.encode(texts)
        first, second = divmod(int(np.triu(vectors @ vectors.T, 1).argmax()), len(texts))
        for kind, twin in _altered(texts[second], parses[texts[second]].graph, rng):
            pairs.append(text_pair(kind, texts[first], texts[second], twin))
    return pairs


def train_reranker(memo: Memo) -> Callable[[Scores], Scores]:
    """Train a network with one hidden layer to choose the right image, and return its scorer."""
    require("train", "torch")
    import torch

    images = _pictures(memo)
    sets = [
        task_choices(Task("coco", "held-out", "dev", *hold_out(images)), memo),
        *pair_choices(_swaps(images, memo), memo, importance=0.3, sharpness=1.0),
    ]
    torch.manual_seed(0)
    size = sets[0].features.shape[-1]
    network = torch.nn.Sequential(
        torch.nn.Linear(size, _HIDDEN), torch.nn.ReLU(), torch.nn.Linear(_HIDDEN, 1)
    )

    def logits(features: Any) -> Any:
        return 10 * network(torch.as_tensor(features, dtype=torch.float32)).squeeze(-1)

    optimiser = torch.optim.AdamW(network.parameters(), lr=0.01)
    for step in range(_STEPS):
        optimiser.zero_grad()
        for choices in sets:
            (-choices.importance * logits(choices.features).log_softmax(1)[:, 0].mean()).backward()
        optimiser.step()
        memo.progress("Training", step + 1, _STEPS)
    return lambda features: logits(features).detach().numpy()


def compare_reranker(sets: Sequence[Choices], weights: Scores, memo: Memo) -> dict[str, Any]:
    """Return how often the weights, and the reranker, put the right image first in each set."""
    scorers = {
        "weights": lambda features: fuse(features, weights),
        "reranker": train_reranker(memo),
    }

    def first(scores: Scores, features: Scores) -> float:
        real = np.where(features.any(axis=2), scores, -np.inf)
        return float(Ranks.of(real, [0] * len(real)).recall(1).mean())

    return {
        choices.name: {
            name: first(scorer(choices.features), choices.features)
            for name, scorer in scorers.items()
        }
        for choices in sets
    }
