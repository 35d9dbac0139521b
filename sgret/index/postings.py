"""Posting lists: for each key, the images that have it and how often."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

_ENTRY = np.dtype([("image", "<i4"), ("count", "<u2")])
_ROW = np.dtype([("key", "<i8"), *_ENTRY.descr])


@lru_cache(maxsize=1 << 18)
def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), signed=True)


def keyed(images: Iterable[Iterable[str]], first: int) -> NDArray[np.void]:
    """Return a row for each key of each image, with the images numbered from `first`."""
    counted = (
        (_hash(key), image, min(count, 0xFFFF))
        for image, keys in enumerate(images, first)
        for key, count in Counter(keys).items()
    )
    return np.fromiter(counted, _ROW)


@dataclass(frozen=True, slots=True)
class Postings:
    """Keys are kept as sorted 64-bit hashes, so that opening an index reads none of them.

    >>> images, counts = Postings.of([keyed([["a", "b", "a"], ["b"], ["a"]], 0)]).get("a")
    >>> images.tolist(), counts.tolist()
    ([0, 2], [2, 1])
    """

    keys: Ints
    starts: Ints
    entries: NDArray[np.void]

    @classmethod
    def of(cls, blocks: Iterable[NDArray[np.void]]) -> Self:
        """Invert what `keyed` returned for runs of images, which are in order."""
        rows = np.concatenate([np.empty(0, _ROW), *blocks])
        rows = rows[np.argsort(rows["key"], kind="stable")]
        keys, starts = np.unique(rows["key"], return_index=True)
        return cls(keys, np.append(starts, len(rows)), rows[["image", "count"]].astype(_ENTRY))

    def get(self, key: str) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        """Return the images that have `key`, in order, and its count in each."""
        hashed = _hash(key)
        at = self.keys.searchsorted(hashed)
        found = at < len(self.keys) and self.keys[at] == hashed
        entries = self.entries[self.starts[at] : self.starts[at + found]]
        return entries["image"], entries["count"]
