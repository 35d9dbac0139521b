"""Building and updating an index."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from sgret.errors import InputError, StorageError
from sgret.index import store
from sgret.index.images import exists
from sgret.index.memo import Memo
from sgret.index.models import load_encoder, load_parser
from sgret.index.records import Record, read_records, same_image, write_record
from sgret.index.sources import DEMO, Source, read_source
from sgret.index.tabulate import parts_of, tabulate
from sgret.options import DEFAULT_INDEX, StrPath
from sgret.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class BuildReport:
    """What a build did with its source, and what the index now holds."""

    demo: bool
    reparsed: bool  # The shipped parser had changed, so everything was parsed again.
    added: int
    replaced: int
    unchanged: int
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
    parser: StrPath | None = None,
    encoder: StrPath | None = None,
    progress: Progress = silent,
) -> BuildReport:
    """Add the images of `source` to an index, and replace those that have changed.

    With no source, a new index gets the demo and an existing one has its search tables checked.
    `images` is the pictures' folder, and `parser` and `encoder` are folders to read models from.
    """
    folder, pictures = Path(index), Path(images) if images else None
    if pictures and source is None:
        raise InputError("A folder of pictures needs the source that describes them.")
    given = read_source(Path(source), pictures) if source is not None else None
    with store.writer(folder) as db:
        saved = store.settings(db)
        demo = given is None and "tables" not in saved
        if demo and saved.get("source", str(DEMO)) != str(DEMO):
            raise StorageError(
                f"The build of {folder} did not finish. "
                f"Resume it with `sgret index {saved['source']} --index {folder}`."
            )
        given = read_source(DEMO) if demo else given or Source(folder, ())
        text_encoder = load_encoder(folder, saved, encoder)
        memo = Memo(db, load_parser(folder, saved, parser), text_encoder, progress)
        identity, split = memo.parser.identity, cache(memo.parser.split)
        reparsed = saved.get("parser", identity) != identity
        with db:
            store.save_settings(
                db,
                parser=saved.get("parser", identity),
                encoder=text_encoder.identity,
                encoder_folder=str(text_encoder.folder),
                source=str(DEMO if demo else given.path),
                **{"parser_folder": str(Path(parser).absolute())} if parser else {},
            )

        stored = read_records(db)
        incoming = _incoming(given, stored, split)
        records = stored | incoming
        if reparsed:
            memo.start_afresh()
            records = {i: Record.of(r.image, r.source, split) for i, r in records.items()}
        changed = {i: record for i, record in records.items() if record != stored.get(i)}
        parses = memo.parses(text for record in records.values() for text in record.texts())
        if changed or reparsed or not _has_tables(folder, saved):
            ordered = sorted(records.items(), key=lambda r: (r[1].image.name, str(r[1].image.path)))
            parts = {i: parts_of(r.image.descriptions, r.sentences, parses) for i, r in ordered}
            tables = tabulate({i: found for i, found in parts.items() if found}, memo.encode)
            for image_id, record in changed.items():
                write_record(db, image_id, record)
            if reparsed:
                store.save_settings(db, parser=identity)
                memo.replace_stored()
            store.publish(db, folder, tables)

    added = len(incoming.keys() - stored.keys())
    replaced = sum(i in stored and stored[i].image != r.image for i, r in incoming.items())
    return BuildReport(
        demo=demo,
        reparsed=reparsed,
        added=added,
        replaced=replaced,
        unchanged=len(incoming) - added - replaced,
        blank_descriptions=given.blank_descriptions,
        undescribed=tuple(image.name for image in given.images if not image.descriptions),
        unparsed=tuple(
            (record.image.name, description.text)
            for record in incoming.values()
            for description, texts in zip(record.image.descriptions, record.sentences, strict=True)
            if not texts or not all(parses[text].graph for text in texts)
        ),
        missing_pictures=sum(not exists(record.image.path) for record in incoming.values()),
        total_images=len(records),
        total_descriptions=sum(len(record.sentences) for record in records.values()),
    )


def _incoming(
    source: Source, stored: dict[int, Record], split: Callable[[str], list[str]]
) -> dict[int, Record]:
    """Return the source's images under the ids that they have or will have."""
    namesakes = defaultdict(list)
    for stored_id, record in stored.items():
        namesakes[record.image.name].append((stored_id, record))
    incoming, last_id = {}, max(stored, default=0)
    for image in source.images:
        if (image_id := same_image(image, source.path, namesakes[image.name])) is None:
            image_id = last_id = last_id + 1
        elif not exists(image.path) and exists(stored[image_id].image.path):
            image = replace(image, path=stored[image_id].image.path)
        incoming[image_id] = Record.of(image, source.path, split)
    return incoming


def _has_tables(folder: Path, saved: dict[str, str]) -> bool:
    try:
        return "tables" in saved and store.load_tables(folder, saved) is not None
    except StorageError:
        return False
