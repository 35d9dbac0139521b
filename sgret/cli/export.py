"""`sgret export`."""

import io
import sys
from pathlib import Path
from typing import Annotated, TextIO, cast

import typer

from sgret.cli.arguments import IndexFolder
from sgret.cli.terminal import safe
from sgret.options import DEFAULT_INDEX, Export


class _Terminal(io.TextIOBase):
    def write(self, text: str) -> int:
        return sys.stdout.write("\n".join(map(safe, text.split("\n"))))


def export(
    form: Annotated[
        Export, typer.Option("--format", help="penman has the AMRs, and the rest the graphs.")
    ] = "jsonl",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    folder: IndexFolder = DEFAULT_INDEX,
) -> None:
    """Write out the scene graph or the AMR of every description."""
    from sgret.files import replacing
    from sgret.index.export import export_index

    if out is None:
        export_index(cast(TextIO, _Terminal()) if sys.stdout.isatty() else sys.stdout, folder, form)
        return
    with replacing(out) as path, path.open("w", encoding="utf-8", newline="") as file:
        export_index(file, folder, form)
