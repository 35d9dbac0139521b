"""FAISS on a GPU, where its build has one. Whatever the GPU refuses is left to the CPU."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import faiss

MOST_NEIGHBOURS = 2048  # FAISS's limit on a GPU.
LOCK = threading.Lock()  # Indexes that share resources are for one thread at a time.


def flat_index(dimensions: int, blocks: Iterable[Any] = ()) -> Any:
    """Return an exact half-precision index of `blocks` on the first GPU; None if it cannot be."""
    with suppress(RuntimeError), LOCK:
        if faiss.get_num_gpus():
            (options := faiss.GpuClonerOptions()).useFloat16 = True
            index = faiss.index_cpu_to_gpu(_resources(), 0, faiss.IndexFlatIP(dimensions), options)
            for block in blocks:
                index.add(block)
            return index
    return None


@cache
def _resources() -> Any:
    return faiss.StandardGpuResources()
