"""`sgret info`, `sgret remove` and `sgret compact`."""

from dataclasses import asdict
from typing import Annotated

import typer

from sgret.cli.arguments import EncoderFolder, IndexFolder, ParserFolder
from sgret.cli.terminal import count, note, print_json, progress_bar, safe
from sgret.options import DEFAULT_INDEX


def info(
    folder: IndexFolder = DEFAULT_INDEX,
    check: Annotated[
        bool, typer.Option("--check", help="Read it all, and exit 1 if it is damaged.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Show an index's counts, size, models and format."""
    from sgret.index.info import index_info

    found = index_info(folder, check=check)
    rows = {
        "Index": folder,
        "Images": f"{found.images:,}",
        "Descriptions": f"{found.descriptions:,}",
        "Size": f"{found.bytes / 1e6:,.1f} MB",
        "Format": f"{found.format}, in {count(found.segments, 'segment')}",
        "Parser": f"{found.parser[:12]}, {found.parser_source}",
        "Encoder": found.encoder[:12],
        **({"Check": "damaged" if found.problems else "sound"} if check else {}),
    }
    if as_json:
        print_json(asdict(found))
    else:
        typer.echo("\n".join(f"{label:<14}{safe(value)}" for label, value in rows.items()))
    if found.problems:
        for problem in found.problems:
            note(problem)
        note(f"`sgret compact --index {folder}` builds damaged search tables again.")
        raise typer.Exit(1)


def remove(
    names: Annotated[list[str], typer.Argument(help="The images' names or paths.")],
    folder: IndexFolder = DEFAULT_INDEX,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """Take images out of an index. Their pictures stay where they are."""
    from sgret.index.upkeep import remove_images

    with progress_bar() as progress:
        removed = remove_images(names, folder, parser=parser, encoder=encoder, progress=progress)
    typer.echo(f"Removed {count(removed, 'image')}.")


def compact(
    folder: IndexFolder = DEFAULT_INDEX, parser: ParserFolder = None, encoder: EncoderFolder = None
) -> None:
    """Erase removed and replaced descriptions from an index's files, and mend its tables."""
    from sgret.index.info import index_info
    from sgret.index.upkeep import compact_index

    before = index_info(folder).bytes
    with progress_bar() as progress:
        compact_index(folder, parser=parser, encoder=encoder, progress=progress)
    after = index_info(folder).bytes
    typer.echo(f"{safe(folder)} went from {before / 1e6:,.1f} MB to {after / 1e6:,.1f} MB.")
