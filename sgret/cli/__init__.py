"""The `sgret` command."""

import logging
import os
import sys
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from sgret.cli import (
    bench,
    convert,
    download,
    export,
    fit,
    index,
    parse,
    query,
    serve,
    train,
    upkeep,
)
from sgret.cli.terminal import Notes, note
from sgret.errors import SgretError

_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (index.index, query.query, serve.serve, parse.parse, export.export):
    app.command()(command)
for chore in (upkeep.info, upkeep.remove, upkeep.compact):
    app.command(rich_help_panel="Upkeep")(chore)
for tool in (
    bench.bench,
    download.download,
    train.train,
    train.label,
    train.split,
    convert.convert,
    fit.fit,
):
    app.command(rich_help_panel="Research")(tool)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"sgret {version('sgret')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Search described images by scene graph: who does what to whom."""


def main() -> None:
    """Run a command, and turn each expected error into one line and exit status 1."""
    logger = logging.getLogger("sgret")
    logger.addHandler(Notes())
    logger.setLevel(logging.INFO)
    warnings.filterwarnings("ignore", module="PIL")  # A picture is either read or named.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        app(prog_name="sgret")
    except (SgretError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            note(f"Error: {error.filename}: {error.strerror}.")
        else:
            note(f"Error: {error}")
        sys.exit(1)
    except (SystemExit, KeyboardInterrupt) as stop:
        if getattr(stop, "code", _INTERRUPTED) != _INTERRUPTED:
            raise
        # Python's own shutdown can crash while a model's threads are still at work.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(_INTERRUPTED)
