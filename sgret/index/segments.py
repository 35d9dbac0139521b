"""Bringing the search tables up to date, at a cost that follows the change.

Changed images go into a new segment and are masked in their old one. A segment is rewritten only
when much of it is masked, or with a change about its own size, so that there are few of them.
"""

import hashlib
import sqlite3
from importlib.metadata import version
from pathlib import Path

import numpy as np

from sgret.errors import StorageError
from sgret.index import state, store
from sgret.index.catalog import Catalog
from sgret.index.changes import SENTENCES, Changes
from sgret.index.checkpoint import Checkpoint
from sgret.index.memo import Memo
from sgret.index.postings import Ints
from sgret.index.tables import damaged_files
from sgret.index.tabulate import Tabulator, parts_of
from sgret.progress import silent

# In sentences. A segment is built in memory, so its size bounds a build's.
SEGMENT, BLOCK, SMALL = 250_000, 4_000, 500
_MOST_MASKED = 0.25


def update(
    db: sqlite3.Connection, folder: Path, changes: Changes, memo: Memo, *, thorough: bool = False
) -> None:
    """Write the segments that `changes` call for and make the changes, but do not commit them.

    Damaged tables are built again. If `thorough`, no segment that has a masked image stays.
    """
    saved = store.settings(db)
    try:
        catalog = state.load_catalog(folder, saved) if "tables" in saved else None
    except StorageError:
        catalog = None
    if thorough and any(damaged_files(folder / name) for name in state.segment_names(saved)):
        catalog = None
    touched = changes.ids()
    if catalog and not len(touched) and not (thorough and len(catalog.removed)):
        return
    names, masks = [], [np.empty(0, bool)]
    if catalog:
        present = catalog.present & ~np.isin(catalog.image_ids, touched)
        rewritten = _to_rewrite(catalog, present, int(changes.sizes()[:, 1].sum()), thorough)
        for number, (tables, places) in enumerate(catalog.parts()):
            if number in rewritten:
                changes.carry(tables.image_ids[present[places]])
            else:
                names.append(state.segment_names(saved)[number])
                masks.append(present[places])
    else:
        changes.carry(np.array(db.execute("SELECT id FROM main.images").fetchall(), np.int64))
    db.commit()
    memo.parse_selected(SENTENCES)
    sizes, done = changes.sizes(), 0
    total = int(sizes[:, 1].sum())
    context = [saved.get("tables"), memo.parser.identity, saved["encoder"], version("sgret")]
    for segment in _pieces(sizes, SEGMENT):
        # Named by what it is made from, so that a build which was stopped finds it again.
        digest = hashlib.sha256(ascii(context).encode())
        for image_id, record in changes.read(segment[:, 0]):
            digest.update(ascii((image_id, record.image.descriptions, record.sentences)).encode())
        names.append(f"tables-{digest.hexdigest()[:32]}")
        if not (folder / names[-1]).is_dir():
            _write(folder / names[-1], segment, changes, memo, done, total)
        done += int(segment[:, 1].sum())
    memo.progress("Encoding", total, total)
    state.stage_state(db, folder, names, np.flatnonzero(~np.concatenate(masks)))
    changes.apply()


def _to_rewrite(catalog: Catalog, present: np.ndarray, pending: int, thorough: bool) -> set[int]:
    """Return the segments whose remaining images are to join the `pending` new sentences."""
    sized = []
    for number, (tables, places) in enumerate(catalog.parts()):
        size = int(np.diff(tables.sentence_starts)[present[places]].sum())
        masked = 1 - size / max(tables.sentence_starts[-1], 1)
        sized.append((masked <= (0 if thorough else _MOST_MASKED), size, number))
    chosen = set()
    for sound, size, number in sorted(sized):
        if not sound or size <= min(max(2 * pending, SMALL), SEGMENT // 2):
            chosen.add(number)
            pending += size
    return chosen


def _pieces(sizes: Ints, most: int) -> list[Ints]:
    """Cut rows of id and size into even runs of about `most` sentences or fewer."""
    if not len(sizes):
        return []
    ends = np.cumsum(sizes[:, 1])
    groups = (ends - 1) * -(-ends[-1] // most) // ends[-1]
    return np.split(sizes, np.flatnonzero(np.diff(groups)) + 1)


def _write(path: Path, segment: Ints, changes: Changes, memo: Memo, done: int, total: int) -> None:
    tabulator, checkpoint = Tabulator(lambda texts: memo.encode(texts, silent)), Checkpoint(path)
    for number, piece in enumerate(_pieces(segment, BLOCK)):
        memo.progress("Encoding", done, total)
        if not (block := checkpoint.load(number)):
            records = dict(changes.read(piece[:, 0]))
            parses = memo.stored(text for record in records.values() for text in record.texts())
            block = tabulator.block(
                {i: parts_of(r.image.descriptions, r.sentences, parses) for i, r in records.items()}
            )
            checkpoint.save(number, block)
        tabulator.add(block)
        done += int(piece[:, 1].sum())
    tabulator.finish(gpu=memo.parser.device is not None).save(path)
    checkpoint.discard()
