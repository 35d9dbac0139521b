"""`sgret index`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgret.cli.arguments import EncoderFolder, IndexFolder, OnDevice, ParserFolder
from sgret.cli.terminal import count, note, print_json, progress_bar, safe
from sgret.errors import InputError
from sgret.extras import how_to_install, installed
from sgret.options import CAPTION_MODULES, DEFAULT_CAPTIONER, DEFAULT_INDEX

if TYPE_CHECKING:
    from sgret.index.build import BuildReport

_NAMED = 10


def index(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="Folders of pictures, or files of captions: CSV, JSON, Parquet, zip."),
    ] = None,
    folder: IndexFolder = DEFAULT_INDEX,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where a file's pictures are, if not beside it."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove every image that SOURCES lack.")
    ] = False,
    name_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The heading or number of the file names.")
    ] = None,
    text_column: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="That of the descriptions; may be repeated."),
    ] = None,
    no_caption: Annotated[
        bool, typer.Option("--no-caption", help="Have no model describe pictures.")
    ] = False,
    caption_model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"A hub name or folder; at first {DEFAULT_CAPTIONER}."),
    ] = None,
    device: OnDevice = "auto",
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Parse and encode on this Dask cluster.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the whole report as one line of JSON.")
    ] = False,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """Build or update an index. With no SOURCES, a new index gets the bundled demo."""
    from sgret.index.build import build_index

    if no_caption and caption_model:
        raise InputError("--no-caption and --caption-model do not go together.")
    with _resumable(), progress_bar() as progress:
        report = build_index(
            sources or None,
            folder,
            images=images,
            prune=prune,
            name_column=name_column,
            text_columns=text_column or (),
            caption=caption_model or not no_caption,
            device=device,
            cluster=cluster,
            parser=parser,
            encoder=encoder,
            progress=progress,
        )
    if as_json:
        print_json(asdict(report))
        return
    if report.demo:
        typer.echo(
            "No source was given, so this is the bundled demo: COCO photographs and captions."
        )
    if report.reparsed:
        typer.echo("The parser has changed, so the stored descriptions were parsed again.")
    if sources or report.demo:
        added = count(report.added, "image")
        typer.echo(f"Added {added}, replaced {report.replaced:,}, unchanged {report.unchanged:,}.")
        typer.echo(f"Device: {report.device}.")
    else:
        typer.echo("No source was given, so only the index was checked. Name one to read it again.")
    if report.moved:
        typer.echo(f"Followed {count(report.moved, 'picture')} to a new name or place.")
    if report.captioned:
        typer.echo(f"A model described {count(report.captioned, 'picture')}.")
    if prune or report.removed:
        cause = "" if prune else " whose picture is gone, or of the demo"
        typer.echo(f"Removed {count(report.removed, 'image')}{cause}.")
    images_held = count(report.total_images, "image")
    typer.echo(
        f"{safe(folder)} has {images_held} with {count(report.total_descriptions, 'description')}."
    )
    _note_losses(report)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note("Stopped. The index is as it was, and the same command goes on from here.")
        raise


def _note_losses(report: "BuildReport") -> None:
    if report.unparsed:
        failed = count(len(report.unparsed), "description")
        note(f"{failed} failed to parse, in whole or in part; their words are still searched:")
        _list([f"{image}: {text[:100]}" for image, text in report.unparsed])
    if report.blank_descriptions:
        note(f"Skipped {count(report.blank_descriptions, 'blank description')}.")
    if report.skipped:
        kind = "row or file" if len(report.skipped) == 1 else "rows or files"
        note(f"Skipped {len(report.skipped):,} {kind}:")
        _list([f"{place}: {reason}" for place, reason in report.skipped])
    if report.undescribed:
        note(f"No query can find {count(len(report.undescribed), 'image')} with no description:")
        _list(report.undescribed)
        if not installed(*CAPTION_MODULES):
            note(
                f"To have a model describe pictures, {how_to_install('caption')}, and index again."
            )
    if report.missing_pictures:
        missing = count(report.missing_pictures, "picture")
        note(f"{missing} not found; --images DIR says where they are.")


def _list(items: Sequence[str]) -> None:
    for item in items[:_NAMED]:
        note(f"  {item}")
    if len(items) > _NAMED:
        note(f"  and {len(items) - _NAMED:,} more, which --json lists")
