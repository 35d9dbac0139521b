"""The HTTP API's throughput for one client and for sixteen, on an index of all of COCO."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx2

from sgret.benchmarks.prefilter import coco_index, paraphrases
from sgret.errors import SgretError
from sgret.options import Split
from sgret.parallel import cores
from sgret.progress import Progress

_CLIENTS, _QUERIES, _HITS = (1, 16), 300, 24


def serving_test(split: Split, encoder: Path | None, progress: Progress) -> dict[str, Any]:
    """Ask a fresh server the same distinct queries, a page's worth of hits each, in both ways."""
    index, images = coco_index(encoder, progress)
    texts, results = paraphrases(split, _QUERIES), {}
    command = [sys.executable, "-m", "sgret", "serve", "--index", str(index), "--port", "0"]
    for clients in _CLIENTS:
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not (
                    server.stdout and (found := re.search(r"http\S+", server.stdout.readline()))
                ):
                    raise SgretError(
                        "The timed `sgret serve` did not start. Its own error is above."
                    )
                results[str(clients)] = _load(found[0], texts, clients)
            finally:
                server.terminate()
    sizes = {"images": images, "queries": len(texts), "cores": cores()}
    return {"suite": "serving", "dataset": "coco", "split": split, **sizes, "results": results}


def _load(address: str, texts: list[str], clients: int) -> dict[str, float]:
    with (
        httpx2.Client(base_url=address, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(clients) as pool,
    ):
        _ask(client, "a red car")
        start = time.perf_counter()
        seconds, failed = zip(*pool.map(partial(_ask, client), texts), strict=True)
        rate = len(texts) / (time.perf_counter() - start)
    waits = {"median_ms": 1000 * median(seconds), "p95_ms": 1000 * quantiles(seconds, n=20)[-1]}
    return {"per_second": rate, **waits, "errors": sum(failed)}


def _ask(client: httpx2.Client, text: str) -> tuple[float, bool]:
    start = time.perf_counter()
    try:
        failed = not client.get("api/search", params={"q": text, "k": _HITS}).is_success
    except httpx2.HTTPError:
        failed = True
    return time.perf_counter() - start, failed
