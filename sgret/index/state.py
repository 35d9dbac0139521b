"""Which segments, and which mask, make up an index's present state."""

import errno
import sqlite3
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

from sgret.errors import StorageError
from sgret.index.catalog import Catalog
from sgret.index.postings import Ints
from sgret.index.store import save_settings
from sgret.index.tables import Tables, flush

_FILES_A_SEGMENT = 16


def stage_state(db: sqlite3.Connection, folder: Path, segments: list[str], removed: Ints) -> None:
    """Name the segments and their masked places, in a transaction that is left open."""
    names = list(segments)
    if len(removed):
        names.append(f"removed-{uuid.uuid4().hex}.npy")
        with (folder / names[-1]).open("wb") as file:
            np.save(file, removed)
            flush(file)
    save_settings(db, tables=" ".join(names))


def segment_names(saved: dict[str, str]) -> list[str]:
    """Return the folders of the segments that the settings name."""
    return [name for name in saved["tables"].split() if name.startswith("tables-")]


def load_catalog(folder: Path, saved: dict[str, str]) -> Catalog:
    """Map the tables that the settings name."""
    masks = (name for name in saved["tables"].split() if name.startswith("removed-"))
    _allow_open_files(len(segment_names(saved)))
    try:
        segments = [Tables.load(folder / name) for name in segment_names(saved)]
        return Catalog(segments, *(np.load(folder / name) for name in masks))
    except Exception as error:  # What NumPy and FAISS raise depends on which byte is wrong.
        if getattr(error, "errno", None) in (errno.EMFILE, errno.ENOMEM, errno.EACCES):
            raise
        raise damaged(folder) from error


def damaged(folder: Path) -> StorageError:
    """Return the error for tables that cannot be used."""
    return StorageError(
        f"The search tables in {folder} are missing or damaged. "
        f"Rebuild them with `sgret index --index {folder}`."
    )


def _allow_open_files(segments: int) -> None:
    """Each mapped array keeps its file open, and a reader can hold two states at once."""
    if sys.platform != "win32":
        import resource

        wanted = 2 * _FILES_A_SEGMENT * segments + 200
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
