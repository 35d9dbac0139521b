"""`sgret convert`."""

from pathlib import Path
from typing import Annotated

import typer

from sgret.cli.terminal import safe
from sgret.extras import require
from sgret.options import Precision


def convert(
    checkpoint: Annotated[
        Path, typer.Argument(help="A SPRING, AMRBART, amrlib, FACTUAL or trained parser.")
    ],
    out: Annotated[Path, typer.Argument(help="The folder to create.")],
    first_stage: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Have this parser write the AMRs.")
    ] = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A copy of SPRING, AMRBART or amrlib, for its tokens."),
    ] = None,
    precision: Annotated[Precision, typer.Option(help="Of the weights.")] = "int8",
) -> None:
    """Make a folder for --parser that runs without torch, or join two stages into one."""
    require("train", "torch", "transformers")
    from sgret.parsing.checkpoints import convert as conversion
    from sgret.parsing.folders import parser_folder

    first = first_stage and parser_folder(first_stage)
    conversion.convert(
        checkpoint, out, first_stage=first, vocabulary=vocabulary, precision=precision
    )
    typer.echo(f"Wrote {safe(out)}.")
