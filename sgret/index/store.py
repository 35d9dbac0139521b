"""The index folder: its database, its format and its one writer."""

import json
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sgret.errors import StorageError, cause
from sgret.index import memo, records
from sgret.index.pictures import album
from sgret.options import INDEX_DATABASE

FORMAT = 3
_APPLICATION_ID = int.from_bytes(b"sgrt")
_LOCK = "writer.lock"
_DERIVED = re.compile(r"(tables|removed)-[0-9a-f]{32}(\.npy|\.partial|\.blocks)?")
_FROM_FORMAT_3 = f"CREATE INDEX images_by_path ON images (path); {album.SCHEMA}"
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
{records.schema("main")}
CREATE INDEX images_by_name ON images (name);
{memo.SCHEMA}
{_FROM_FORMAT_3}
COMMIT;
"""
# Format 1 differs from 2 only in having one segment and nothing masked.
_UPGRADE = f"""
BEGIN;
PRAGMA user_version = {FORMAT};
ALTER TABLE descriptions ADD COLUMN model TEXT;
ALTER TABLE descriptions ADD COLUMN own INTEGER NOT NULL DEFAULT 0;
{_FROM_FORMAT_3}
COMMIT;
"""


@contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Turn the failures of SQLite and the file system into errors that name the index."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise StorageError(f"Cannot use the index in {folder}: {cause(error)}.") from error
    except sqlite3.ProgrammingError as error:
        raise StorageError(f"The index in {folder} has been closed.") from error
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"{folder / INDEX_DATABASE} is damaged or not an index ({error}). "
            "Restore it, or build an index in another folder."
        ) from error


def settings(db: sqlite3.Connection) -> dict[str, str]:
    """Return the identities of the index's models, and the names of its segments."""
    return {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}


def save_settings(db: sqlite3.Connection, **values: str) -> None:
    """Change settings within the current transaction."""
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


def connect_reader(folder: Path) -> sqlite3.Connection:
    """Open a finished index, changing nothing in it."""
    path = folder / INDEX_DATABASE
    with storage_errors(folder):
        if path.is_file():
            uri = f"{path.resolve().as_uri()}?{'immutable=1' if _frozen(folder) else 'mode=rw'}"
            db = sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)
            if _format(db, folder) and "tables" in settings(db):
                db.execute("PRAGMA query_only = ON")
                return db
            db.close()
    raise StorageError(
        f"There is no finished index in {folder}. "
        "Name one with --index, or build one with `sgret index`."
    )


def identity(folder: Path) -> tuple[int, int] | None:
    """Return a value that changes whenever a reader's connection would miss a change."""
    try:
        state = (folder / INDEX_DATABASE).stat()
    except OSError:
        return None
    return state.st_ino, state.st_mtime_ns if _frozen(folder) else 0


@contextmanager
def writer(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open or create an index as its only writer. Any other folder with files is refused."""
    from filelock import FileLock, Timeout

    path = folder / INDEX_DATABASE
    with storage_errors(folder):
        if not path.is_file() and folder.exists() and not _is_vacant(folder):
            raise StorageError(
                f"{folder} exists and is not an sgret index. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as db:
            _format(db, folder)  # Refuses another program's database before anything is added.
            try:
                lock = FileLock(folder / _LOCK).acquire(timeout=0)
            except Timeout:
                raise StorageError(
                    f"Another process is writing to {folder}. Wait until it has finished."
                ) from None
            with lock:
                db.execute("PRAGMA journal_mode = WAL")
                if (version := _format(db, folder)) < FORMAT:
                    db.executescript(_UPGRADE if version else _SCHEMA)
                try:
                    yield db
                finally:
                    db.rollback()
                # Not after a failure: the next build can use the segments that this one finished.
                _remove_unused(folder, settings(db).get("tables", "").split())
                # An open reader would keep the log, and a copy of the database would lack it.
                db.execute("PRAGMA busy_timeout = 1000")
                db.execute("PRAGMA main.wal_checkpoint(TRUNCATE)")


def _frozen(folder: Path) -> bool:
    """Without write access SQLite cannot make the log that it would otherwise read through."""
    return not os.access(folder, os.W_OK) and not (folder / f"{INDEX_DATABASE}-wal").exists()


def _is_vacant(folder: Path) -> bool:
    clutter = {".DS_Store", "Thumbs.db", "desktop.ini"}
    return folder.is_dir() and all(path.name in clutter for path in folder.iterdir())


def _format(db: sqlite3.Connection, folder: Path) -> int:
    """Return 0 for a database that is still blank, and refuse one that is not ours."""
    application, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables and not application:
        if any(folder.glob("tables-*")):
            raise sqlite3.DatabaseError("it is empty")
        return 0
    if application != _APPLICATION_ID:
        raise StorageError(f"{folder} is not an sgret index. Name a new or empty folder.")
    if not 1 <= version <= FORMAT:
        raise StorageError(
            f"{folder} has index format {version}, and this sgret reads up to {FORMAT}. "
            "Upgrade sgret."
        )
    return int(version)


def _remove_unused(folder: Path, current: list[str]) -> None:
    for path in folder.iterdir():
        if _DERIVED.fullmatch(path.name) and path.name not in current:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
