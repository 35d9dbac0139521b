"""Fetching the published annotations of COCO and Visual Genome, resumably."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path, PurePosixPath

import httpx2
from filelock import FileLock

from sgret.errors import SourceError, cause
from sgret.files import replacing
from sgret.options import Download
from sgret.progress import Progress

_COCO = "https://s3.amazonaws.com/images.cocodataset.org/annotations"
_GENOME = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset"
_GENOME_FILES = ("image_data", "region_descriptions", "scene_graphs", "region_graphs", "attributes")
# Each archive's address, and the files that are taken from it.
_ARCHIVES: dict[Download, dict[str, tuple[str, ...]]] = {
    "coco": {
        f"{_COCO}/annotations_trainval{year}.zip": (
            f"captions_train{year}.json",
            f"captions_val{year}.json",
        )
        for year in (2017, 2014)
    },
    "visual-genome": {f"{_GENOME}/{name}.json.zip": (f"{name}.json",) for name in _GENOME_FILES},
}
_SECONDS_OF_SILENCE, _TRIES = 60, 3


def download(
    dataset: Download, data: Path, mirror: str | None, progress: Progress
) -> Iterator[tuple[Path, bool]]:
    """Yield each of a data set's files in `data`, and whether it had to be fetched.

    A file that is there already is never replaced. `mirror` has the archives under their names.
    """
    (folder := data / dataset).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".download.lock"):
        for address, names in _ARCHIVES[dataset].items():
            if lacking := [name for name in names if not (folder / name).exists()]:
                archive = address.rpartition("/")[2]
                partial = folder / f"{archive}.partial"
                _fetch(f"{mirror.rstrip('/')}/{archive}" if mirror else address, partial, progress)
                _unpack(partial, lacking, folder)
            yield from ((folder / name, name in lacking) for name in names)


def _fetch(address: str, partial: Path, progress: Progress) -> None:
    """Go on after each break, until several tries in a row bring nothing."""
    partial.touch()
    most, fruitless = 0, 0
    while True:
        try:
            return _fetch_rest(address, partial, progress)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            size = partial.stat().st_size
            most, fruitless = max(most, size), 0 if size > most else fruitless + 1
            if fruitless >= _TRIES or not isinstance(error, httpx2.TransportError):
                if not size:
                    partial.unlink()
                reason = cause(error) or type(error).__name__
                raise SourceError(
                    f"Cannot fetch {address}: {reason}. Run the command again to resume, "
                    "or name another address with --mirror."
                ) from None


def _fetch_rest(address: str, partial: Path, progress: Progress) -> None:
    headers = {"Range": f"bytes={partial.stat().st_size}-", "Accept-Encoding": "identity"}
    options = {"headers": headers, "follow_redirects": True, "timeout": _SECONDS_OF_SILENCE}
    with httpx2.stream("GET", address, **options) as response:  # type: ignore[arg-type]
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # It is all here, or else unpacking will fail.
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as file:
            total = file.tell() + int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress(
                    f"{partial.stem}, kB", file.tell() // 1000, max(total, file.tell()) // 1000
                )


def _unpack(partial: Path, names: list[str], folder: Path) -> None:
    """The archive's checksums show whether its pieces belong together."""
    try:
        with zipfile.ZipFile(partial) as archive:
            members = {PurePosixPath(member).name: member for member in archive.namelist()}
            for name in names:
                with (
                    archive.open(members[name]) as packed,
                    replacing(folder / name) as path,
                    path.open("wb") as file,
                ):
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        partial.unlink()
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SourceError(
            f"{partial.stem} came damaged ({fault}). Run the command again."
        ) from None
    partial.unlink()
