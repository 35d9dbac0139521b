"""The finished blocks of an unfinished segment, kept so that a stopped build loses only one."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np


class Checkpoint:
    """Its folder is named after the segment, and goes when the build ends."""

    def __init__(self, segment: Path) -> None:
        self._folder = segment.with_suffix(".blocks")

    def load(self, number: int) -> dict[str, Any] | None:
        """Return a block's arrays; None unless they were saved whole."""
        try:
            with (self._folder / f"{number}.npz").open("rb") as file:
                return dict(np.load(file))
        except Exception:  # What NumPy raises depends on where the file was cut.
            return None

    def save(self, number: int, block: Mapping[str, Any]) -> None:
        """Keep a block's arrays."""
        self._folder.mkdir(exist_ok=True)
        np.savez(self._folder / f"{number}.npz", **block)

    def discard(self) -> None:
        """Delete the blocks."""
        shutil.rmtree(self._folder, ignore_errors=True)
