"""Building and updating an index."""

import logging
import os
import shlex
import sqlite3
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from sgret.errors import InputError, StorageError
from sgret.extras import require
from sgret.index import records, segments, store
from sgret.index.changes import Changes
from sgret.index.cluster import on_cluster
from sgret.index.comparison import compare
from sgret.index.memo import Memo
from sgret.index.pictures.captioning import Captioning
from sgret.index.pictures.describing import describe
from sgret.index.records import Record
from sgret.index.removals import count_moved, unwanted
from sgret.index.sources import DEMO, read_source, read_sources
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Skipped
from sgret.index.sources.folders import OTHER_KIND
from sgret.index.sources.source import Source
from sgret.index.workers import Workers
from sgret.options import CAPTION_MODULES, DEFAULT_INDEX, Device, StrPath
from sgret.progress import Progress, silent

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
    moved: int  # Pictures found under a new name or in a new place. They are not `added`.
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
    folder, paths = Path(index), _paths(source, images, prune)
    if isinstance(caption, str):
        require("caption", *CAPTION_MODULES)
    _keep_out(folder, paths)
    texts = (text_columns,) if isinstance(text_columns, str) else tuple(text_columns)
    given = read_sources(paths, Path(images) if images else None, Named(name_column, texts))
    with store.writer(folder) as db:
        saved = store.settings(db)
        if demo := not paths and "tables" not in saved:
            given = _demo(folder, saved)
        local = Workers.load(folder, saved, parser, encoder, "cpu" if cluster else device)
        reparsed = _note_models(db, local, parser, paths)
        captioning = Captioning(db, caption, saved.get("captioner"), device)
        pictures = describe(given, db, captioning, progress)
        changes = Changes(db)
        counts = compare(db, given, changes, progress)
        changes.remove(gone := unwanted(db, given, pictures, prune))
        moved = count_moved(db, gone)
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
            segments.update(db, folder, changes, memo, thorough=not paths and not demo)
        store.save_settings(db, parser=local.parser.identity)
        if isinstance(caption, str):
            store.save_settings(db, captioner=captioning.name)
        memo.finish()
        db.commit()

        return BuildReport(
            demo=demo,
            device="cluster" if cluster else local.parser.device or "cpu",
            reparsed=reparsed,
            added=counts["added"] - moved,
            replaced=counts["replaced"],
            unchanged=counts["unchanged"],
            removed=len(gone) - moved,
            moved=moved,
            captioned=captioning.count,
            skipped=tuple(sorted(given.skipped, key=lambda each: each.reason == OTHER_KIND)),
            blank_descriptions=given.blank_descriptions,
            undescribed=tuple(name for (name,) in db.execute(_UNDESCRIBED)),
            unparsed=tuple(db.execute(_UNPARSED)),
            missing_pictures=counts["missing"],
            total_images=records.count(db, "images"),
            total_descriptions=records.count(db, "descriptions"),
        )


def _paths(source: StrPath | Sequence[StrPath] | None, images: object, prune: bool) -> list[Path]:
    listed = [source] if isinstance(source, str | os.PathLike) else source or ()
    if source is not None and not (listed and all(listed)):
        raise InputError("The source is empty. Name a file or a folder.")
    if images and not listed:
        raise InputError("A folder of pictures needs the source that describes them.")
    if prune and not listed:
        raise InputError("Pruning needs the source that has the images to keep.")
    return list(map(Path, listed))


def _demo(folder: Path, saved: dict[str, str]) -> Source:
    if saved.get("source", "") not in ("", str(DEMO)):
        raise StorageError(
            f"The build of {folder} did not finish. "
            f"Resume it with the same command, which named {saved['source']}."
        )
    return read_source(DEMO)


def _note_models(
    db: sqlite3.Connection, local: Workers, parser: StrPath | None, sources: list[Path]
) -> bool:
    """Record what this build uses, and say whether its parser is another than the last one's."""
    if local.parser.device:
        logging.getLogger(__name__).info("Running on the GPU.")
    last = store.settings(db).get("parser", local.parser.identity)
    with db:
        store.save_settings(
            db,
            parser=last,
            encoder=local.encoder.identity,
            encoder_folder=str(local.encoder.folder),
            source=shlex.join(map(os.path.realpath, sources)),
            **{"parser_folder": str(Path(parser).absolute())} if parser else {},
        )
    return last != local.parser.identity


def _keep_out(index: Path, sources: Sequence[Path]) -> None:
    """Refuse to put a new index among a user's pictures, unless they named that place."""
    for folder in sources if index == DEFAULT_INDEX and not index.exists() else ():
        if index.resolve().is_relative_to(os.path.realpath(folder)):
            raise InputError(
                f"The index would be written into {folder.resolve()}, among the pictures. "
                "Run this from another folder, or name a place for it with --index."
            )


def _split_again(db: sqlite3.Connection, changes: Changes) -> None:
    """Have every stored image cut into sentences and parsed anew."""
    touched = set(changes.ids().tolist())
    for (image_id,) in db.execute("SELECT id FROM main.images").fetchall():
        if image_id not in touched:
            stored = records.read_record(db, image_id)
            changes.write(image_id, Record.of(stored.image, stored.source))
