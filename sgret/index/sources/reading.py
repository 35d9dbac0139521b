"""Reading and checking whole sources, before anything is written."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from sgret.errors import SourceError
from sgret.index.images import exists
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Skipped
from sgret.index.sources.folders import read_folder
from sgret.index.sources.listings import listed_images
from sgret.index.sources.source import Source

DEMO = Path(__file__).parents[2] / "demo" / "captions.jsonl"


def read_source(path: Path) -> Source:
    """Read one file of descriptions."""
    return read_sources([path])


def read_sources(
    paths: Sequence[Path], pictures: Path | None = None, named: Named | None = None
) -> Source:
    """Read files and folders. The files' pictures are in `pictures`, or else beside them."""
    if pictures and not pictures.is_dir():
        raise SourceError(f"The pictures' folder {pictures} does not exist.")
    if pictures and all(map(Path.is_dir, paths)):
        raise SourceError("--images is for a file of descriptions. A folder has its own pictures.")
    given = {Path(os.path.realpath(path)): path for path in paths}
    source = Source(given)
    for resolved, path in given.items():
        try:
            if path.is_dir():
                read_folder(resolved, named or Named(), source)
            else:
                _read_file(path, resolved, pictures, named or Named(), source)
        except sqlite3.OperationalError as error:
            raise SourceError(f"Cannot hold {path} in the temporary folder: {error}.") from None
    return source


def _read_file(
    path: Path, resolved: Path, pictures: Path | None, named: Named, source: Source
) -> None:
    useful, first = False, len(source.skipped)
    for item in listed_images(path, pictures, named):
        if isinstance(item, Skipped):
            source.skipped.append(item)
        else:
            useful = source.add(item[1], resolved) or useful or exists(item[1].path)
    if not useful:
        cause = "".join(f" {place}: {reason}" for place, reason in source.skipped[first:][:1])
        raise SourceError(f"{path} has no descriptions.{cause}")
