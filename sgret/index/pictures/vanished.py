"""Telling pictures that were deleted or moved from those that are only out of reach."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from sgret.index.pictures.album import Seen


def vanished(absent: Iterable[tuple[int, Seen]], present: Sequence[Seen]) -> list[int]:
    """Return the ids of those images, not found in the folders just read, that are to go.

    They were deleted from one of those folders, or moved into one from anywhere.
    """
    gone = [(image_id, seen) for image_id, seen in absent if is_gone(seen.path)]
    read = {seen.folder for seen in present}
    stamps, digests = {seen.stamp for seen in present}, {seen.digest for seen in present}
    sizes = Counter(seen.folder for _, seen in gone)
    copies = Counter(seen.folder for _, seen in gone if seen.digest in digests)
    there = {folder for folder in sizes if _has_files(folder)}
    renamed = {seen.folder for _, seen in gone if seen.stamp in stamps} - there
    # A few copies of pictures from a folder that is not there do not show that it moved.
    moved_from = there | {folder for folder in sizes if 2 * copies[folder] > sizes[folder]}
    return [
        image_id
        for image_id, seen in gone
        if seen.folder in renamed
        or (seen.digest in digests and seen.folder in moved_from and not _unplugged(seen))
        or (not read.isdisjoint([seen.folder, *seen.path.parents]) and not _unplugged(seen))
    ]


def is_gone(path: Path) -> bool:
    """Say whether a file is not there, as against being in a locked folder."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _unplugged(seen: Seen) -> bool:
    """Say whether a picture was behind a link that leads nowhere, or an empty mount point."""
    nearest = next((each for each in seen.path.parents if os.path.isdir(each)), None)  # noqa: PTH112
    if not nearest or not seen.path.is_relative_to(seen.folder):
        return nearest != seen.path.parent or not _has_files(seen.path.parent)
    return (
        nearest.stat().st_dev != int(seen.device)
        and not _has_files(nearest)
        and nearest != seen.folder
    )


def _has_files(folder: Path) -> bool:
    return any(names or folders for _, folders, names in islice(os.walk(folder), 1))
