"""Building, updating and searching a large synthetic collection, beside the peers in one run."""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import faiss
import numpy as np

from sgret.benchmarks.factual import read_split
from sgret.benchmarks.prefilter import share_found
from sgret.benchmarks.processes import measure, query_processes
from sgret.benchmarks.speed import fastest_peer
from sgret.cache import cache_folder
from sgret.errors import InputError
from sgret.extras import require
from sgret.index.encoder import DIMENSIONS, Encoder
from sgret.index.info import index_info
from sgret.index.reader import IndexReader
from sgret.index.upkeep import remove_images
from sgret.options import Split
from sgret.parallel import cores
from sgret.progress import Progress
from sgret.retrieval.searcher import Searcher

_QUERIES, _PROCESSES, _CHANGED = 200, 5, 10
_PEER_IMAGES = 100_000
_EXHAUSTED_IMAGES, _LEAST_EXHAUSTED = 2_000_000, 20  # Bounds the exhaustive searches' time.
_JOINT = re.compile(r" (?=(?:on|in|at|with|near|under|behind|by|next|beside|over) )")


def synthetic(texts: Sequence[str]) -> Iterator[str]:
    """Yield distinct texts, each the start of one description and the place phrase of another.

    >>> sorted(synthetic(["a cat on a rug", "a bus by a wall"]))
    ['a bus by a wall', 'a bus on a rug', 'a cat by a wall', 'a cat on a rug']
    """
    halves = [parts for text in texts if len(parts := _JOINT.split(text, maxsplit=1)) == 2]
    starts, ends = (sorted({parts[side] for parts in halves}) for side in (0, 1))
    random = Random(0)
    seen: set[tuple[str, str]] = set()
    while len(seen) < len(starts) * len(ends):
        if (pair := (random.choice(starts), random.choice(ends))) not in seen:
            seen.add(pair)
            yield " ".join(pair)


def scale_test(size: int, split: Split, encoder: Path | None, progress: Progress) -> dict[str, Any]:
    """Return the times and peaks for `size` images of one description each, and the peers'."""
    require("bench", "bm25s")
    require("train", "torch", "transformers")
    texts = list(islice(synthetic([e.text for e in read_split("train")]), size + _CHANGED))
    if len(texts) < size + _CHANGED:
        raise InputError(f"FACTUAL's descriptions make only {len(texts):,} distinct texts.")
    queries = list(dict.fromkeys(example.text for example in read_split(split)))[:_QUERIES]
    encoding = ["--encoder", encoder] if encoder else []
    index, build = built(texts[:size], encoding, progress)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as temporary:
        demo, source = Path(temporary, "demo"), Path(temporary, "source.jsonl")
        _write(source, texts[size:], first=size)
        update_seconds, _ = measure("index", source, "--index", index)
        remove_images((f"{size + number}.jpg" for number in range(_CHANGED)), index)
        measure("index", "--index", demo, *encoding)
        with Searcher.open(index) as first:  # Apart, since a searcher remembers its parses.
            paper = _median_ms(lambda text: first.search(text, scorer="paper"), queries)
        with Searcher.open(index) as searcher:
            warm = _median_ms(searcher.search, queries)
            checked = queries[: max(_EXHAUSTED_IMAGES // size, _LEAST_EXHAUSTED)]
            agreement = fmean(_agreements(searcher, checked, progress))
        cold, small = (query_processes(queries[:_PROCESSES], "--index", i) for i in (index, demo))
    results = {
        **build,
        "update_ms": 1000 * update_seconds,
        "warm_ms": warm,
        "paper_warm_ms": paper,
        "agreement": agreement,
        **cold,
        "demo_process_ms": small["process_ms"],
        "flat_warm_ms": _flat_search_ms(index, Encoder(encoder), queries),
        "bm25_warm_ms": _bm25_ms(texts[:size], queries),
    }
    sizes = {
        "index": index,
        "images": size,
        "peer_images": min(size, _PEER_IMAGES),
        "checked": len(checked),
    }
    return {"suite": "scale", "split": split, "cores": cores(), **sizes, "results": results}


def built(
    texts: Sequence[str], options: Sequence[object], progress: Progress
) -> tuple[Path, dict[str, float]]:
    """Return an index of `texts`, with its build's figures and the peer's from the same run.

    Both stay in the cache, since a large build takes an hour.
    """
    folder = cache_folder() / f"synthetic-{len(texts)}"
    index, source, figures = folder / "index", folder / "source.jsonl", folder / "build.json"
    if not figures.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        _write(source, texts)
        seconds, peak = measure("index", source, "--index", index, *options)
        measured = {
            "build_per_second": len(texts) / seconds,
            "build_mb": peak,
            "index_mb": index_info(index).bytes / 1e6,
            "peer_per_second": fastest_peer(texts, progress)[1](texts),
        }
        figures.write_text(json.dumps(measured), encoding="utf-8")
    return index, json.loads(figures.read_bytes())


def _write(path: Path, texts: Sequence[str], first: int = 0) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts, first):
            print(json.dumps({"file_name": f"{number}.jpg", "captions": [text]}), file=file)


def _median_ms(search: Callable[[str], object], queries: Iterable[str]) -> float:
    seconds = []
    for text in queries:
        start = time.perf_counter()
        search(text)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def _agreements(searcher: Searcher, queries: Sequence[str], progress: Progress) -> Iterator[float]:
    for done, text in enumerate(queries, 1):
        yield from share_found(searcher, text, searcher.search(text), "default")
        progress("Searching every image", done, len(queries))


def _flat_search_ms(index: Path, encoder: Encoder, queries: Sequence[str]) -> float:
    reader, flat = IndexReader(index), faiss.IndexFlatIP(DIMENSIONS)
    for tables in reader.catalog().segments:
        rows = np.arange(min(tables.sentence_vectors.ntotal, _PEER_IMAGES - flat.ntotal))
        flat.add(tables.sentence_vectors.reconstruct_batch(rows))
    reader.close()
    return _median_ms(lambda text: flat.search(encoder.encode([text]), 10), queries)


def _bm25_ms(texts: list[str], queries: Sequence[str]) -> float:
    import bm25s

    quiet, model = {"show_progress": False}, bm25s.BM25()
    model.index(bm25s.tokenize(texts, **quiet), **quiet)
    return _median_ms(lambda text: model.retrieve(bm25s.tokenize(text, **quiet), **quiet), queries)
