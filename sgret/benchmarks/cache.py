"""Parses and vectors that benchmarks keep between runs, in the user's cache folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sgret.benchmarks.data import digest
from sgret.cache import cache_folder
from sgret.index.encoder import Encoder
from sgret.index.memo import SCHEMA, Memo
from sgret.index.store import storage_errors
from sgret.index.workers import Workers
from sgret.parsing.parser import Parser
from sgret.progress import Progress, silent


@contextmanager
def open_cache(parser: Parser, encoder: Encoder, progress: Progress = silent) -> Iterator[Memo]:
    """Open the cache of these two models."""
    path = cache_folder() / f"{digest(parser.identity + encoder.identity).hex()[:16]}.sqlite"
    with storage_errors(path), closing(sqlite3.connect(path, timeout=60)) as db:
        db.executescript(SCHEMA)
        yield Memo(db, Workers(parser, encoder), progress)
