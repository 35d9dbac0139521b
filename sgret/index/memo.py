"""Parses and vectors, computed once for each text and kept in SQLite."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sgret.index.encoder import DIMENSIONS, Encoder, Floats
from sgret.parsing.graph import SceneGraph
from sgret.parsing.parser import Parser, Sentence
from sgret.progress import Progress, silent

_PARSES = "CREATE TABLE IF NOT EXISTS {} (text TEXT PRIMARY KEY, amr TEXT, graph TEXT NOT NULL)"
SCHEMA = f"""
{_PARSES.format("parses")};
CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB NOT NULL);
"""
_VECTORS_PER_STEP = 512
_SENTENCES_PER_STEP = 64  # Under a second of work, so that progress shows and Ctrl-C acts.


def stored_parses(
    db: sqlite3.Connection, texts: Iterable[str], table: str = "parses"
) -> dict[str, Sentence]:
    """Return the parses that `db` has of these sentences."""
    rows = _select(db, table, texts)
    return {text: Sentence(text, amr, SceneGraph.read(graph)) for text, amr, graph in rows}


class Memo:
    """Runs the models on what the database lacks, and commits every few seconds."""

    def __init__(
        self, db: sqlite3.Connection, parser: Parser, encoder: Encoder, progress: Progress = silent
    ) -> None:
        self._db, self.parser, self._encoder, self.progress = db, parser, encoder, progress
        self._table = "parses"

    def start_afresh(self) -> None:
        """Keep this parser's parses apart from the stored ones, which readers go on using."""
        self._table = f"parses_{self.parser.identity[:16]}"
        self._db.execute(_PARSES.format(self._table))

    def replace_stored(self) -> None:
        """Put the parses that were kept apart in place of all others, in the open transaction."""
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'parses*'"
        for (name,) in self._db.execute(names).fetchall():
            if name != self._table:
                self._db.execute(f'DROP TABLE "{name}"')
        self._db.execute(f"ALTER TABLE {self._table} RENAME TO parses")
        self._table = "parses"

    def parses(self, texts: Iterable[str]) -> dict[str, Sentence]:
        """Return the parse of each sentence, as `Parser.split` gave it."""
        wanted = set(texts)
        found = stored_parses(self._db, wanted, self._table)
        # Sorted, so that batches hold like lengths and do not depend on the source's order.
        missing = sorted(wanted - found.keys(), key=lambda text: (-len(text), text))
        for batch in self.parser.parse_sentences(missing, self.progress, _SENTENCES_PER_STEP):
            self._insert(self._table, [(s.text, s.amr, str(s.graph)) for s in batch])
            found.update((sentence.text, sentence) for sentence in batch)
        return found

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return the vector of each text."""
        found: dict[str, bytes] = dict(_select(self._db, "vectors", set(texts)))
        missing = sorted(set(texts) - found.keys())
        for start in range(0, len(missing), _VECTORS_PER_STEP):
            self.progress("Encoding", start, len(missing))
            batch = missing[start : start + _VECTORS_PER_STEP]
            vectors = self._encoder.encode(batch).astype("<f2")
            rows = [(text, vector.tobytes()) for text, vector in zip(batch, vectors, strict=True)]
            self._insert("vectors", rows)
            found.update(rows)
        self.progress("Encoding", len(missing), len(missing))
        joined = b"".join(found[text] for text in texts)
        return np.frombuffer(joined, "<f2").astype(np.float32).reshape(-1, DIMENSIONS)

    def _insert(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        with self._db:
            marks = ", ".join("?" * len(rows[0]))
            self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)


def _select(db: sqlite3.Connection, table: str, texts: Iterable[str]) -> sqlite3.Cursor:
    query = f"SELECT * FROM {table} WHERE text IN (SELECT value FROM json_each(?))"
    return db.execute(query, [json.dumps(list(texts))])
