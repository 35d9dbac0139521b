"""What an index holds, and whether its parts agree."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sgret.errors import StorageError
from sgret.index import records, state, store
from sgret.index.tables import damaged_files
from sgret.options import DEFAULT_INDEX, StrPath
from sgret.parsing.card import SHIPPED, read_card

_UNPARSED = """
SELECT count(*) FROM descriptions, json_each(sentences) WHERE value NOT IN (SELECT text FROM parses)
"""


@dataclass(frozen=True, slots=True)
class IndexInfo:
    format: int
    images: int
    descriptions: int
    segments: int
    bytes: int
    parser: str  # Its hash.
    parser_source: str  # "shipped", "an earlier shipped one", or its folder.
    encoder: str
    problems: tuple[str, ...] | None  # None unless they were looked for.


def index_info(index: StrPath = DEFAULT_INDEX, *, check: bool = False) -> IndexInfo:
    """Describe an index. To `check` it reads every byte."""
    folder = Path(index)
    with store.storage_errors(folder), closing(store.connect_reader(folder)) as db:
        db.execute("BEGIN")
        saved = store.settings(db)
        current = saved["parser"] == read_card(SHIPPED).sha256
        problems = tuple(_problems(db, folder, saved)) if check else None
        db.rollback()
        if problems and store.settings(db)["tables"] != saved["tables"]:
            return index_info(index, check=check)  # A build took those tables away meanwhile.
        return IndexInfo(
            format=db.execute("PRAGMA user_version").fetchone()[0],
            images=records.count(db, "images"),
            descriptions=records.count(db, "descriptions"),
            segments=len(state.segment_names(saved)),
            bytes=sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()),
            parser=saved["parser"],
            parser_source=saved.get("parser_folder")
            or ("shipped" if current else "an earlier shipped one"),
            encoder=saved["encoder"],
            problems=problems,
        )


def _problems(db: sqlite3.Connection, folder: Path, saved: dict[str, str]) -> Iterator[str]:
    faults = [fault for (fault,) in db.execute("PRAGMA integrity_check") if fault != "ok"]
    yield from (f"The database is damaged: {fault}." for fault in faults)
    if lacking := db.execute(_UNPARSED).fetchone()[0]:
        yield f"{lacking:,} sentences have no stored parse."
    for name in state.segment_names(saved):
        yield from (f"{path} is missing or changed." for path in damaged_files(folder / name))
    try:
        catalog = state.load_catalog(folder, saved)
    except StorageError as error:
        yield str(error)
        return
    rows = db.execute("SELECT DISTINCT image FROM descriptions WHERE sentences != '[]' ORDER BY 1")
    if not np.array_equal(np.sort(catalog.image_ids[catalog.present]), [each for (each,) in rows]):
        yield "The search tables do not have the same images as the database."
