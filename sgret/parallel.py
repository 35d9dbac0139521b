"""Running one job over many batches at once, with results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def once(load: Callable[[], T]) -> Callable[[], T]:
    """Return a function that gives what `load` gave, which only the first thread runs."""
    lock, cached = threading.Lock(), cache(load)

    def get() -> T:
        with lock:
            return cached()

    return get


def batches(items: Any, size: int) -> Iterator[Any]:
    """Yield slices of a list or an array.

    >>> list(batches("abc", 2))
    ['ab', 'c']
    """
    return (items[start : start + size] for start in range(0, len(items), size))


def in_order(
    submit: Callable[..., Any],
    job: Callable[[T], R],
    items: Iterable[T],
    ahead: int,
    result: Callable[[Any], R] = Future.result,
) -> Iterator[R]:
    """Yield `job` of each item, with at most `ahead` submitted and not yet taken."""
    futures: deque[Any] = deque()
    try:
        for item in items:
            futures.append(submit(job, item))
            if len(futures) >= ahead:
                yield result(futures.popleft())
        while futures:
            yield result(futures.popleft())
    finally:
        for future in futures:
            future.cancel()


def on_threads(job: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield `job` of each item. One thread more than cores keeps them busy while Python runs.

    >>> list(on_threads(len, ["a", "bb", ""]))
    [1, 2, 0]
    """
    rest = iter(items)
    if len(first := list(islice(rest, 2))) < 2:
        yield from map(job, first)
        return
    with ThreadPoolExecutor(threads := cores() + 1) as pool:
        yield from in_order(pool.submit, job, chain(first, rest), 3 * threads)
