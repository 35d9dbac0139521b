"""Batches that shrink until they fit the GPU's memory."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import torch

from sgret.errors import ModelError
from sgret.gpu.devices import STEP

T = TypeVar("T")
R = TypeVar("R")


class Shrinking(Generic[T, R]):
    """Runs a job on one batch at a time, and halves the batch for good when memory runs out."""

    def __init__(self, job: Callable[[Sequence[T]], list[R]]) -> None:
        self._job, self._size, self._lock = job, STEP, threading.Lock()

    def __call__(self, items: Sequence[T]) -> list[R]:
        results: list[R] = []
        with self._lock, torch.inference_mode():
            while batch := items[len(results) : len(results) + self._size]:
                try:
                    results += self._job(batch)
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise ModelError("The GPU has no memory left. Use --device cpu.") from None
                    self._size = len(batch) // 2
        return results
