"""Parses and vectors, computed once for each text and kept in SQLite."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sgret.index.encoder import DIMENSIONS, Floats
from sgret.index.workers import Workers
from sgret.parallel import batches
from sgret.parsing.graph import SceneGraph
from sgret.parsing.parser import Sentence
from sgret.progress import Progress, silent

_PARSES = "CREATE TABLE IF NOT EXISTS {} (text TEXT PRIMARY KEY, amr TEXT, graph TEXT NOT NULL)"
SCHEMA = f"""
{_PARSES.format("parses")};
CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB NOT NULL);
"""
_LISTED = "SELECT value FROM json_each(?)"


def stored_parses(
    db: sqlite3.Connection, texts: Iterable[str], table: str = "parses"
) -> dict[str, Sentence]:
    """Return the parses that `db` has of these sentences."""
    rows = _select(db, table, texts)
    return {text: Sentence(text, amr, SceneGraph.read(graph)) for text, amr, graph in rows}


class Memo:
    """Runs the models on what the database lacks, and commits each step."""

    def __init__(
        self, db: sqlite3.Connection, workers: Workers, progress: Progress = silent
    ) -> None:
        self._db, self._workers, self.parser, self.progress = db, workers, workers.parser, progress
        self._table = "parses"

    def start_afresh(self) -> None:
        """Keep this parser's parses apart from the stored ones, which readers go on using."""
        self._table = f"parses_{self.parser.identity[:16]}"
        self._db.execute(_PARSES.format(self._table))

    def finish(self) -> None:
        """Put any parses that were kept apart in place of all others, in the open transaction."""
        if self._table != "parses":
            names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'parses*'"
            for (name,) in self._db.execute(names).fetchall():
                if name != self._table:
                    self._db.execute(f'DROP TABLE "{name}"')
            self._db.execute(f"ALTER TABLE {self._table} RENAME TO parses")
            self._table = "parses"

    def parse_selected(self, query: str, *values: object) -> None:
        """Parse the sentences that `query` selects as `value`, however many they are."""
        db, step = self._db, self._workers.step
        db.execute("DROP TABLE IF EXISTS temp.missing")
        # Sorted, so that batches hold like lengths and do not depend on the source's order.
        db.execute(
            f"CREATE TEMP TABLE missing AS SELECT DISTINCT value FROM ({query}) "
            f"WHERE value NOT IN (SELECT text FROM {self._table}) "
            "ORDER BY length(value) DESC, value",
            values,
        )
        (total,) = db.execute("SELECT count(*) FROM missing").fetchone()
        page = f"SELECT value FROM missing WHERE rowid > ? ORDER BY rowid LIMIT {step}"
        steps = ([text for (text,) in db.execute(page, [at])] for at in range(0, total, step))
        self.progress("Parsing", 0, total)
        for number, batch in enumerate(self._workers.parse(steps), 1):
            self._insert(self._table, [(s.text, s.amr, str(s.graph)) for s in batch])
            self.progress("Parsing", min(number * step, total), total)

    def stored(self, texts: Iterable[str]) -> dict[str, Sentence]:
        """Return the parses of sentences that have been parsed."""
        return stored_parses(self._db, set(texts), self._table)

    def parses(self, texts: Iterable[str]) -> dict[str, Sentence]:
        """Return the parse of each sentence, as `text.split` gave it."""
        wanted = list(set(texts))
        self.parse_selected(_LISTED, json.dumps(wanted))
        return self.stored(wanted)

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Floats:
        """Return the vector of each text."""
        progress, step = progress or self.progress, self._workers.step
        found: dict[str, bytes] = dict(_select(self._db, "vectors", set(texts)))
        missing = sorted(set(texts) - found.keys())
        steps = list(batches(missing, step))
        progress("Encoding", 0, len(missing))
        for number, vectors in enumerate(self._workers.encode(steps)):
            rows = [
                (t, v.tobytes()) for t, v in zip(steps[number], vectors.astype("<f2"), strict=True)
            ]
            self._insert("vectors", rows)
            found.update(rows)
            progress("Encoding", number * step + len(rows), len(missing))
        joined = b"".join(found[text] for text in texts)
        return np.frombuffer(joined, "<f2").astype(np.float32).reshape(-1, DIMENSIONS)

    def _insert(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        with self._db:
            marks = ", ".join("?" * len(rows[0]))
            self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)


def _select(db: sqlite3.Connection, table: str, texts: Iterable[str]) -> sqlite3.Cursor:
    return db.execute(f"SELECT * FROM {table} WHERE text IN ({_LISTED})", [json.dumps(list(texts))])
