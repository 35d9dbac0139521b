"""Every ranker on one retrieval task."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgret.benchmarks.baselines import BM25, FUSION, MINILM, Settings, TextSearch
from sgret.benchmarks.collection import Collection
from sgret.benchmarks.datasets import Task, load_task
from sgret.benchmarks.metrics import Ranks, interval
from sgret.errors import SourceError
from sgret.extras import MissingExtraError, require
from sgret.index.memo import Memo
from sgret.retrieval.options import Options
from sgret.retrieval.ranking import rank

_HITS = 10
RUN_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Run:
    """A ranker's standing on each query, and its first `RUN_DEPTH` images with their scores."""

    ranks: Ranks
    images: NDArray[np.int64]
    scores: NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Comparison:
    task: Task
    names: Sequence[str]  # Of the images, by place.
    queries: Sequence[str]
    right: Sequence[int]
    runs: dict[str, Run]
    settings: dict[str, Settings]
    tuned_on: str | None
    skipped: dict[str, str]

    def report(self) -> dict[str, Any]:
        """Return the figures, with 95% intervals over images, in a form for JSON."""
        groups = np.array(self.right)
        values = {name: run.ranks.per_query() for name, run in self.runs.items()}
        rival = max(
            (name for name in values if name in self.settings),
            key=lambda name: values[name]["mrr"].mean(),
        )
        gains = {m: values["default"][m] - values[rival][m] for m in values[rival]}
        return {
            "dataset": self.task.dataset,
            "split": self.task.split,
            "protocol": self.task.protocol,
            "stand_in": self.task.dataset != "schuster",
            "images": len(self.names),
            "queries": len(self.right),
            "results": {name: run.ranks.summary() for name, run in self.runs.items()},
            "intervals": {
                name: {metric: interval(each, groups) for metric, each in metrics.items()}
                for name, metrics in values.items()
            },
            "gain": {
                "over": rival,
                "means": {metric: float(each.mean()) for metric, each in gains.items()},
                "intervals": {metric: interval(each, groups) for metric, each in gains.items()},
            },
            "baseline_settings": {name: asdict(each) for name, each in self.settings.items()},
            "baselines_tuned_on": self.tuned_on,
            "skipped": self.skipped,
        }


def text_baselines() -> tuple[list[str], dict[str, str]]:
    """Return the baselines that can run, and why each other one cannot."""
    try:
        require("bench", "bm25s")
    except MissingExtraError as error:
        return [MINILM], dict.fromkeys((BM25, FUSION), str(error))
    return [BM25, MINILM, FUSION], {}


def compare(task: Task, memo: Memo, *, exhaustive: bool = False) -> Comparison:
    """Rank the task's images for each query. The text baselines are first tuned on dev."""
    baselines, skipped = text_baselines()
    collection, texts, right, search = _set_up(task, memo)
    tuned = (
        search.tuned(baselines, right)
        if task.split == "dev"
        else _tuned_on_dev(task, memo, baselines)
    )
    settings, tuned_on = tuned or dict.fromkeys(baselines, Settings()), "dev" if tuned else None

    def by_default() -> Iterator[NDArray[np.float64]]:
        for done, query in enumerate(collection.queries(texts), 1):
            yield rank(query, collection.catalog, Options(_HITS, exhaustive=exhaustive)).scores
            memo.progress("Ranking", done, len(texts))

    runs = {
        "default": _run(np.array(list(by_default())), right),
        "paper": _run(collection.paper_scores(texts), right),
        **{name: _run(search.scores(name, settings[name]), right) for name in baselines},
    }
    return Comparison(task, collection.names, texts, right, runs, settings, tuned_on, skipped)


def _set_up(task: Task, memo: Memo) -> tuple[Collection, list[str], list[int], TextSearch]:
    """Return a task's collection, its queries, their right images and the text baselines."""
    collection = Collection(task.images, memo, task.graphs)
    texts, right = collection.asked(task.questions)
    return collection, texts, right, TextSearch(collection.texts, texts, memo.encode)


def _tuned_on_dev(task: Task, memo: Memo, baselines: Sequence[str]) -> dict[str, Settings] | None:
    """Return the baselines' best settings on the task's dev split, or None if it has none."""
    try:
        dev = load_task(task.dataset, "dev", task.protocol)
    except SourceError:
        return None
    _, _, right, search = _set_up(dev, memo)
    return search.tuned(baselines, right)


def _run(scores: NDArray[np.floating], right: Sequence[int]) -> Run:
    images = np.array([np.argsort(-row, kind="stable")[:RUN_DEPTH].copy() for row in scores])
    return Run(Ranks.of(scores, right), images, np.take_along_axis(scores, images, axis=1))
