"""The index folder: a SQLite database, and the folder of search tables that it names."""

import json
import os
import re
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sgret.errors import StorageError
from sgret.index import memo
from sgret.index.tables import Tables

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"sgrt")
_DATABASE = "index.sqlite"
_LOCK = "writer.lock"
_TABLES = re.compile("tables-[0-9a-f]{32}")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE images (id INTEGER PRIMARY KEY, name TEXT NOT NULL, path BLOB, source BLOB NOT NULL);
CREATE INDEX images_by_name ON images (name);
CREATE TABLE descriptions (
    image INTEGER NOT NULL REFERENCES images,
    position INTEGER NOT NULL,
    text TEXT NOT NULL,
    box TEXT NOT NULL,
    sentences TEXT NOT NULL,
    PRIMARY KEY (image, position)
) WITHOUT ROWID;
{memo.SCHEMA}
COMMIT;
"""


@contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Turn the failures of SQLite and the file system into errors that name the index."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot use the index in {folder}: {cause}.") from error
    except sqlite3.ProgrammingError as error:
        raise StorageError(f"The index in {folder} has been closed.") from error
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"{folder / _DATABASE} is damaged or not an index ({error}). "
            "Restore it, or build an index in another folder."
        ) from error


def settings(db: sqlite3.Connection) -> dict[str, str]:
    """Return the identities of the index's models, and the name of its tables' folder."""
    return {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}


def save_settings(db: sqlite3.Connection, **values: str) -> None:
    """Change settings within the current transaction."""
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


def connect_reader(folder: Path) -> sqlite3.Connection:
    """Open a finished index, changing nothing in it."""
    path = folder / _DATABASE
    with storage_errors(folder):
        if path.is_file():
            # Without write access SQLite cannot make the log that it would otherwise read through.
            frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
            uri = f"{path.resolve().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
            db = sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)
            if _has_schema(db, folder) and "tables" in settings(db):
                db.execute("PRAGMA query_only = ON")
                return db
            db.close()
    raise StorageError(f"There is no finished index in {folder}. Build one with `sgret index`.")


@contextmanager
def writer(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open or create an index as its only writer. Any other folder with files is refused."""
    from filelock import FileLock, Timeout

    path = folder / _DATABASE
    with storage_errors(folder):
        if not path.is_file() and folder.exists() and not _is_vacant(folder):
            raise StorageError(
                f"{folder} exists and is not an sgret index. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as db:
            _has_schema(db, folder)  # Refuses another program's database before anything is added.
            try:
                lock = FileLock(folder / _LOCK).acquire(timeout=0)
            except Timeout:
                raise StorageError(
                    f"Another process is writing to {folder}. Wait until it has finished."
                ) from None
            with lock:
                db.execute("PRAGMA journal_mode = WAL")
                if not _has_schema(db, folder):
                    db.executescript(_SCHEMA)
                try:
                    yield db
                finally:
                    db.rollback()
                    _remove_unused_tables(folder, settings(db).get("tables"))


def publish(db: sqlite3.Connection, folder: Path, tables: Tables) -> None:
    """Save `tables` and commit the open transaction with their name, as one step for readers."""
    name = f"tables-{uuid.uuid4().hex}"
    tables.save(folder / name)
    save_settings(db, tables=name)
    db.commit()


def load_tables(folder: Path, saved: dict[str, str]) -> Tables:
    """Map the tables that the settings name."""
    try:
        return Tables.load(folder / saved["tables"])
    except (OSError, ValueError, RuntimeError, EOFError) as error:
        raise StorageError(
            f"The search tables in {folder} are missing or damaged. "
            f"Rebuild them with `sgret index --index {folder}`."
        ) from error


def _is_vacant(folder: Path) -> bool:
    clutter = {".DS_Store", "Thumbs.db", "desktop.ini"}
    return folder.is_dir() and all(path.name in clutter for path in folder.iterdir())


def _has_schema(db: sqlite3.Connection, folder: Path) -> bool:
    """Return False for a database that is still blank, and refuse one that is not ours."""
    application, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables and not application:
        return False
    if application != _APPLICATION_ID:
        raise StorageError(f"{folder} is not an sgret index. Name a new or empty folder.")
    if version != FORMAT:
        raise StorageError(
            f"{folder} has index format {version}, and this sgret reads {FORMAT}. Upgrade sgret."
        )
    return True


def _remove_unused_tables(folder: Path, current: str | None) -> None:
    for path in folder.iterdir():
        if _TABLES.fullmatch(path.name) and path.name != current:
            shutil.rmtree(path, ignore_errors=True)
