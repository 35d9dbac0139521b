"""Building and updating an index."""

import logging
import os
import shlex
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sgret.errors import InputError, StorageError
from sgret.extras import installed, require
from sgret.gpu.devices import torch_device
from sgret.index import records, segments, store
from sgret.index.changes import Changes
from sgret.index.comparison import compare
from sgret.index.memo import Memo
from sgret.index.pictures.describing import describe
from sgret.index.records import Record
from sgret.index.sources import DEMO, read_source, read_sources
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Skipped
from sgret.index.workers import Workers, on_cluster
from sgret.options import CAPTION_MODULES, DEFAULT_CAPTIONER, DEFAULT_INDEX, Device, StrPath
from sgret.progress import Progress, silent

if TYPE_CHECKING:
    from sgret.index.pictures.captioner import Captioner

_GIVEN = "FROM given JOIN main.images USING (id)"
_UNDESCRIBED = f"""
SELECT name {_GIVEN} WHERE id NOT IN (SELECT image FROM main.descriptions WHERE image = id)
ORDER BY given.rowid"""
_UNPARSED = f"""
SELECT name, d.text {_GIVEN} JOIN main.descriptions d ON image = id
WHERE sentences = '[]'
OR EXISTS (SELECT 1 FROM json_each(sentences) JOIN parses ON parses.text = value WHERE graph = '')
ORDER BY given.rowid, position"""


@dataclass(frozen=True, slots=True)
class BuildReport:
    """What a build did with its source, and what the index now holds."""

    demo: bool
    device: str  # Where the models ran: "cpu", "cuda" or "cluster".
    reparsed: bool  # The shipped parser had changed, so everything was parsed again.
    added: int
    replaced: int
    unchanged: int
    removed: int
    captioned: int  # Pictures that a model described in this build.
    skipped: tuple[Skipped, ...]  # The place of each row or file, and the reason.
    blank_descriptions: int
    undescribed: tuple[str, ...]  # Images with no description, which no query finds.
    unparsed: tuple[tuple[str, str], ...]  # Image and description, where a sentence has no graph.
    missing_pictures: int
    total_images: int
    total_descriptions: int


def build_index(
    source: StrPath | Sequence[StrPath] | None = None,
    index: StrPath = DEFAULT_INDEX,
    *,
    images: StrPath | None = None,
    prune: bool = False,
    name_column: str | None = None,
    text_columns: Sequence[str] = (),
    caption: bool | str = True,
    parser: StrPath | None = None,
    encoder: StrPath | None = None,
    device: Device = "auto",
    cluster: str | None = None,
    progress: Progress = silent,
) -> BuildReport:
    """Add the images of files and folders to an index, and replace those that have changed.

    With no source, a new index gets the demo and an existing one has its search tables checked.
    `images` is the pictures' folder, and `parser` and `encoder` are folders to read models from.
    `prune` removes every image that the sources lack. `caption` names the model that describes
    pictures without descriptions, or turns that off. `cluster` is a Dask scheduler's address.
    """
    listed = [source] if isinstance(source, str | os.PathLike) else source or ()
    folder, paths = Path(index), list(map(Path, listed))
    if source is not None and not paths:
        raise InputError("The list of sources is empty.")
    if images and not paths:
        raise InputError("A folder of pictures needs the source that describes them.")
    if prune and not paths:
        raise InputError("Pruning needs the source that has the images to keep.")
    if isinstance(caption, str):
        require("caption", *CAPTION_MODULES)
    _keep_out(folder, paths)
    texts = (text_columns,) if isinstance(text_columns, str) else tuple(text_columns)
    given = read_sources(paths, Path(images) if images else None, Named(name_column, texts))
    with store.writer(folder) as db:
        saved = store.settings(db)
        demo = not paths and "tables" not in saved
        if demo and saved.get("source", "") not in ("", str(DEMO)):
            raise StorageError(
                f"The build of {folder} did not finish. "
                f"Resume it with `sgret index {saved['source']} --index {folder}`."
            )
        if demo:
            given = read_source(DEMO)
        local = Workers.load(folder, saved, parser, encoder, "cpu" if cluster else device)
        if local.parser.device:
            logging.getLogger(__name__).info("Running on the GPU.")
        identity = local.parser.identity
        reparsed = saved.get("parser", identity) != identity
        with db:
            store.save_settings(
                db,
                parser=saved.get("parser", identity),
                encoder=local.encoder.identity,
                encoder_folder=str(local.encoder.folder),
                source=shlex.join(map(str, [] if demo else given.paths)),
                **{"parser_folder": str(Path(parser).absolute())} if parser else {},
            )

        captioned = describe(given, db, _captioner(db, caption, device), progress)
        changes = Changes(db)
        counts = compare(db, given, changes, prune, progress)
        if reparsed:
            _split_again(db, changes)
        db.commit()
        saved = store.settings(db)
        with (
            on_cluster(cluster, local, saved, device) if cluster else nullcontext(local) as workers
        ):
            memo = Memo(db, workers, progress)
            if reparsed:
                memo.start_afresh()
            segments.update(db, folder, changes, memo)
        store.save_settings(db, parser=identity)
        memo.finish()
        db.commit()

        return BuildReport(
            demo=demo,
            device="cluster" if cluster else local.parser.device or "cpu",
            reparsed=reparsed,
            added=counts["added"],
            replaced=counts["replaced"],
            unchanged=counts["unchanged"],
            removed=counts["removed"],
            captioned=captioned,
            skipped=tuple(given.skipped),
            blank_descriptions=given.blank_descriptions,
            undescribed=tuple(name for (name,) in db.execute(_UNDESCRIBED)),
            unparsed=tuple(db.execute(_UNPARSED)),
            missing_pictures=counts["missing"],
            total_images=records.count(db, "images"),
            total_descriptions=records.count(db, "descriptions"),
        )


def _keep_out(index: Path, sources: Sequence[Path]) -> None:
    """Refuse to put a new index among a user's pictures, unless they named that place."""
    for folder in sources if index == DEFAULT_INDEX and not index.exists() else ():
        if index.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"The index would be written into {folder.resolve()}, among the pictures. "
                "Run this from another folder, or name a place for it with --index."
            )


def _captioner(
    db: sqlite3.Connection, caption: bool | str, device: Device
) -> "Callable[[], Captioner] | None":
    """Return what loads the captioning model. An index goes on with the last that was named."""

    def load() -> "Captioner":
        from sgret.index.pictures.captioner import Captioner

        last = store.settings(db).get("captioner", DEFAULT_CAPTIONER)
        name = caption if isinstance(caption, str) else last
        name = str(Path(name).absolute()) if Path(name).is_dir() else name
        captioner = Captioner(name, torch_device(device))
        with db:
            store.save_settings(db, captioner=name)
        return captioner

    return load if caption and installed(*CAPTION_MODULES) else None


def _split_again(db: sqlite3.Connection, changes: Changes) -> None:
    """Have every stored image cut into sentences and parsed anew."""
    touched = set(changes.ids().tolist())
    for (image_id,) in db.execute("SELECT id FROM main.images").fetchall():
        if image_id not in touched:
            stored = records.read_record(db, image_id)
            changes.write(image_id, Record.of(stored.image, stored.source))
