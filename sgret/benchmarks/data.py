"""Where benchmark data is, and how each set divides into dev and test."""

import hashlib
import os
from pathlib import Path

from sgret.errors import SourceError
from sgret.options import Split


def digest(name: str) -> bytes:
    """Return a fixed, arbitrary sort key."""
    return hashlib.sha256(name.encode()).digest()


def split_of(image: str) -> Split:
    """Return an image's split. It follows from the name alone, so sets that share images agree."""
    return "test" if digest(image)[-1] % 2 else "dev"


def data_folder() -> Path | None:
    """Return `$SGRET_DATA`, or None if it is not set."""
    if not (folder := os.environ.get("SGRET_DATA")):
        return None
    if not Path(folder).is_dir():
        raise SourceError(f"$SGRET_DATA is {folder}, which is not a folder.")
    return Path(folder)


def has_data(name: str) -> bool:
    """Say whether `$SGRET_DATA` holds this file."""
    folder = data_folder()
    return folder is not None and (folder / name).is_file()


def data_file(name: str) -> Path:
    """Return the path of a file in `$SGRET_DATA`, which must exist."""
    folder = data_folder()
    if folder is None:
        raise SourceError(f"This benchmark needs {name}. Set $SGRET_DATA to the folder with it.")
    if not has_data(name):
        raise SourceError(f"This benchmark needs {folder / name}, which does not exist.")
    return folder / name
