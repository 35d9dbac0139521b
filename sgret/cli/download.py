"""`sgret download`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from sgret.cli.terminal import progress_bar, safe
from sgret.errors import InputError
from sgret.options import Download


def download(
    datasets: Annotated[
        list[str] | None, typer.Argument(help="coco or visual-genome; by default both.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(envvar="SGRET_DATA", metavar="DIR", help="Where they go.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Fetch the zip files from this folder.")
    ] = None,
) -> None:
    """Fetch the annotations of COCO and Visual Genome, without pictures. It resumes."""
    from sgret.benchmarks.download import download as fetch

    known = get_args(Download)
    if unknown := set(datasets or ()) - set(known):
        raise InputError(f"There is no data set {min(unknown)!r}. Use {' or '.join(known)}.")
    if data is None:
        raise InputError("Set $SGRET_DATA or --data to the folder that is to hold the data.")
    with progress_bar() as progress:
        for dataset in (name for name in known if not datasets or name in datasets):
            for path, fetched in fetch(dataset, data, mirror, progress):
                typer.echo(f"{'Fetched' if fetched else 'Kept'} {safe(path)}")
