"""`sgret serve`."""

import sys
from typing import Annotated

import typer

from sgret.cli.arguments import EncoderFolder, IndexFolder, ParserFolder
from sgret.cli.terminal import count, note
from sgret.options import DEFAULT_INDEX


def serve(
    folder: IndexFolder = DEFAULT_INDEX,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8000, or else any free one.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer to this host name; may be repeated."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """Search in a browser, or through a JSON API."""
    from sgret.retrieval.searcher import Searcher
    from sgret.web import server
    from sgret.web.app import create_app

    with (
        Searcher.open(folder, parser=parser, encoder=encoder) as searcher,
        server.listen(host, port) as listener,
    ):
        searcher.search("a red car")  # Loads the models, and fails now if they cannot be had.
        address, private = server.address(listener), server.is_private(listener)
        app = create_app(searcher, [host, *(allow_host or ())], show_paths=private)
        typer.echo(f"Serving {count(searcher.size, 'image')} at {address} (Ctrl-C stops it).")
        if not private:
            note("There is no password: whoever can reach this machine can see the pictures.")
        if not no_browser and sys.stdout.isatty():
            server.open_browser(address)
        server.run(app, listener)
