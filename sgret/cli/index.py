"""`sgret index`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from sgret.cli.arguments import EncoderFolder, IndexFolder, OnDevice, ParserFolder
from sgret.cli.terminal import count, note, progress_bar, safe
from sgret.options import DEFAULT_INDEX

_NAMED = 5


def index(
    source: Annotated[
        Path | None,
        typer.Argument(help="JSON lines, COCO captions, Visual Genome regions or a Schuster file."),
    ] = None,
    folder: IndexFolder = DEFAULT_INDEX,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the pictures are, if not beside SOURCE."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove every image that SOURCE lacks.")
    ] = False,
    device: OnDevice = "auto",
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Parse and encode on this Dask cluster.")
    ] = None,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """Build or update an index. With no SOURCE, a new index gets the bundled demo."""
    from sgret.index.build import build_index

    with progress_bar() as progress:
        report = build_index(
            source,
            folder,
            images=images,
            prune=prune,
            device=device,
            cluster=cluster,
            parser=parser,
            encoder=encoder,
            progress=progress,
        )
    if report.demo:
        typer.echo(
            "No source was given, so this is the bundled demo: COCO photographs and captions."
        )
    if report.reparsed:
        typer.echo("The parser has changed, so the stored descriptions were parsed again.")
    if source or report.demo:
        added = count(report.added, "image")
        typer.echo(f"Added {added}, replaced {report.replaced:,}, unchanged {report.unchanged:,}.")
        typer.echo(f"Device: {report.device}.")
    if prune:
        typer.echo(f"Removed {count(report.removed, 'image')}.")
    images_held = count(report.total_images, "image")
    typer.echo(
        f"{safe(folder)} has {images_held} with {count(report.total_descriptions, 'description')}."
    )
    if report.unparsed:
        failed = count(len(report.unparsed), "description")
        note(f"{failed} failed to parse, in whole or in part; their words are still searched:")
        _list([f"{image}: {text[:100]}" for image, text in report.unparsed])
    if report.blank_descriptions:
        note(f"Skipped {count(report.blank_descriptions, 'blank description')}.")
    if report.undescribed:
        note(f"No query can find {count(len(report.undescribed), 'image')} with no description:")
        _list(report.undescribed)
    if report.missing_pictures:
        missing = count(report.missing_pictures, "picture")
        note(f"{missing} not found; --images DIR says where they are.")


def _list(items: Sequence[str]) -> None:
    for item in items[:_NAMED]:
        note(f"  {item}")
    if len(items) > _NAMED:
        note(f"  and {len(items) - _NAMED:,} more")
