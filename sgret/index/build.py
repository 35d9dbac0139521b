"""Building and updating an index."""

import logging
import sqlite3
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from sgret.errors import InputError, StorageError
from sgret.index import records, segments, store
from sgret.index.changes import Changes
from sgret.index.images import exists
from sgret.index.memo import Memo
from sgret.index.records import Record
from sgret.index.sources import DEMO, Source, read_source
from sgret.index.workers import Workers, on_cluster
from sgret.options import DEFAULT_INDEX, Device, StrPath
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
    blank_descriptions: int
    undescribed: tuple[str, ...]  # Images with no description, which no query finds.
    unparsed: tuple[tuple[str, str], ...]  # Image and description, where a sentence has no graph.
    missing_pictures: int
    total_images: int
    total_descriptions: int


def build_index(
    source: StrPath | None = None,
    index: StrPath = DEFAULT_INDEX,
    *,
    images: StrPath | None = None,
    prune: bool = False,
    parser: StrPath | None = None,
    encoder: StrPath | None = None,
    device: Device = "auto",
    cluster: str | None = None,
    progress: Progress = silent,
) -> BuildReport:
    """Add the images of `source` to an index, and replace those that have changed.

    With no source, a new index gets the demo and an existing one has its search tables checked.
    `images` is the pictures' folder, and `parser` and `encoder` are folders to read models from.
    `prune` removes every image that the source lacks. `cluster` is a Dask scheduler's address.
    """
    folder, pictures = Path(index), Path(images) if images else None
    if pictures and source is None:
        raise InputError("A folder of pictures needs the source that describes them.")
    if prune and source is None:
        raise InputError("Pruning needs the source that has the images to keep.")
    given = read_source(Path(source), pictures) if source is not None else None
    with store.writer(folder) as db:
        saved = store.settings(db)
        demo = given is None and "tables" not in saved
        if demo and saved.get("source", str(DEMO)) != str(DEMO):
            raise StorageError(
                f"The build of {folder} did not finish. "
                f"Resume it with `sgret index {saved['source']} --index {folder}`."
            )
        if given is None:
            given = read_source(DEMO) if demo else Source(folder, folder)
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
                source=str(DEMO if demo else given.path),
                **{"parser_folder": str(Path(parser).absolute())} if parser else {},
            )

        changes = Changes(db)
        counts = _compare(db, given, changes, progress)
        if prune:
            spare = db.execute("SELECT id FROM main.images WHERE id NOT IN (SELECT id FROM given)")
            changes.remove(gone := [image_id for (image_id,) in spare])
            counts["removed"] = len(gone)
        if reparsed:
            touched = set(changes.ids().tolist())
            for (image_id,) in db.execute("SELECT id FROM main.images").fetchall():
                if image_id not in touched:
                    stored = records.read_record(db, image_id)
                    changes.write(image_id, Record.of(stored.image, stored.source))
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
            blank_descriptions=given.blank_descriptions,
            undescribed=tuple(name for (name,) in db.execute(_UNDESCRIBED)),
            unparsed=tuple(db.execute(_UNPARSED)),
            missing_pictures=counts["missing"],
            total_images=records.count(db, "images"),
            total_descriptions=records.count(db, "descriptions"),
        )


def _compare(
    db: sqlite3.Connection,
    source: Source,
    changes: Changes,
    progress: Progress,
) -> Counter[str]:
    """Note the source's new and changed images, and list the ids of them all in `given`."""
    db.execute("CREATE TEMP TABLE given (id INTEGER NOT NULL)")
    (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM main.images").fetchone()
    counts: Counter[str] = Counter()
    total = len(source)
    for done, image in enumerate(source):
        if done % 1000 == 0:
            progress("Reading", done, total)
        namesakes = records.named(db, image.name)
        found = exists(image.path)
        if (image_id := records.same_image(image, source.path, list(namesakes.items()))) is None:
            image_id = last_id = last_id + 1
        elif not found and (found := exists(namesakes[image_id].image.path)):
            image = replace(image, path=namesakes[image_id].image.path)
        stored = namesakes.get(image_id)
        counts["added" if not stored else "unchanged" if stored.image == image else "replaced"] += 1
        counts["missing"] += not found
        if not stored or (stored.image, stored.source) != (image, source.path):
            changes.write(image_id, Record.of(image, source.path))
        db.execute("INSERT INTO given VALUES (?)", [image_id])
    progress("Reading", total, total)
    return counts
