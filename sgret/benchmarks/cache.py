"""Parses and vectors that benchmarks keep between runs, in the user's cache folder."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from sgret.benchmarks.data import digest
from sgret.index.encoder import Encoder
from sgret.index.memo import SCHEMA, Memo
from sgret.index.store import storage_errors
from sgret.parsing.parser import Parser
from sgret.progress import Progress, silent


def cache_folder() -> Path:
    """Return this release's folder within `$SGRET_CACHE`, or else within the user's cache."""
    folder = Path(os.environ.get("SGRET_CACHE") or user_cache_path("sgret")) / version("sgret")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def open_cache(parser: Parser, encoder: Encoder, progress: Progress = silent) -> Iterator[Memo]:
    """Open the cache of these two models."""
    path = cache_folder() / f"{digest(parser.identity + encoder.identity).hex()[:16]}.sqlite"
    with storage_errors(path), closing(sqlite3.connect(path, timeout=60)) as db:
        db.executescript(SCHEMA)
        yield Memo(db, parser, encoder, progress)
