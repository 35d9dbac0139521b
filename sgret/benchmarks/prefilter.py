"""The prefilter against an exhaustive search, and query times, on an index of all of COCO."""

import time
from pathlib import Path
from statistics import fmean, median
from typing import Any

from sgret.benchmarks.data import data_file
from sgret.benchmarks.datasets import COCO
from sgret.benchmarks.pairs import sugarcrepe
from sgret.benchmarks.processes import query_processes
from sgret.cache import cache_folder
from sgret.index.build import build_index
from sgret.options import Scorer, Split
from sgret.progress import Progress
from sgret.retrieval.hits import Hit
from sgret.retrieval.searcher import Searcher

_QUERIES, _PROCESSES = 200, 5


def prefilter_check(split: Split, encoder: Path | None, progress: Progress) -> dict[str, Any]:
    """Return, for each scorer, the share of the exhaustive top ten found, and its query times.

    The queries are SugarCrepe++'s paraphrases, which describe these images in other words.
    """
    texts = paraphrases(split, _QUERIES)
    folder, images = coco_index(encoder, progress)
    scorers: tuple[Scorer, ...] = ("default", "paper")
    seconds: dict[str, list[float]] = {scorer: [] for scorer in scorers}
    agreement: dict[str, list[float]] = {scorer: [] for scorer in scorers}
    for scorer in scorers:  # Each has a searcher of its own, since one remembers its parses.
        with Searcher.open(folder, encoder=encoder) as searcher:
            for done, text in enumerate(texts, 1):
                start = time.perf_counter()
                hits = searcher.search(text, scorer=scorer)
                seconds[scorer].append(time.perf_counter() - start)
                agreement[scorer] += share_found(searcher, text, hits, scorer)
                progress("Searching", done, len(texts))
    results = {
        scorer: {
            "agreement": fmean(agreement[scorer]),
            "warm_ms": 1000 * median(seconds[scorer]),
            **query_processes(texts[:_PROCESSES], "--index", folder, "--scorer", scorer),
        }
        for scorer in scorers
    }
    sizes = {"images": images, "queries": len(texts)}
    return {"suite": "prefilter", "dataset": "coco", "split": split, **sizes, "results": results}


def coco_index(encoder: Path | None, progress: Progress) -> tuple[Path, int]:
    """Return the folder and the size of an index of COCO, which stays in the cache."""
    folder = cache_folder() / "coco-index"
    built = build_index(data_file(COCO), folder, caption=False, encoder=encoder, progress=progress)
    return folder, built.total_images


def paraphrases(split: Split, most: int) -> list[str]:
    """Return an even sample of SugarCrepe++'s distinct queries."""
    texts = list(dict.fromkeys(pair.query for pair in sugarcrepe(split)))
    return texts[:: 1 + len(texts) // most]


def share_found(searcher: Searcher, text: str, hits: list[Hit], scorer: Scorer) -> list[float]:
    """Return the share of an exhaustive search's hits that `hits` has; nothing if it has none."""
    quick = {hit.image for hit in hits}
    full = searcher.search(text, scorer=scorer, exhaustive=True)
    return [fmean(hit.image in quick for hit in full)] if full else []
