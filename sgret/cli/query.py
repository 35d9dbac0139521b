"""`sgret query`."""

import sys
from functools import partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgret.cli.arguments import AsJson, EncoderFolder, IndexFolder, LinesFile, ParserFolder, inputs
from sgret.cli.terminal import count, note
from sgret.errors import InputError
from sgret.options import DEFAULT_INDEX, Scorer

if TYPE_CHECKING:
    from sgret.parsing.graph import SceneGraph


def query(
    text: Annotated[list[str] | None, typer.Argument(help="What the image shows.")] = None,
    file: LinesFile = None,
    folder: IndexFolder = DEFAULT_INDEX,
    top: Annotated[int, typer.Option("-k", "--top", help="Images to list.")] = 10,
    scorer: Annotated[
        Scorer, typer.Option(help="paper is the exact tuple F-score, and keyword BM25.")
    ] = "default",
    graph: Annotated[
        bool,
        typer.Option("--graph", help='The query is a graph: "man, ride, horse; horse, brown".'),
    ] = False,
    like: Annotated[
        str | None, typer.Option(metavar="IMAGE", help="Find more like this indexed image.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Only images with every fact.")] = False,
    every: Annotated[bool, typer.Option("--all", help="List all such images.")] = False,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Skip the prefilter.")] = False,
    verbatim: Annotated[bool, typer.Option("--verbatim", help="Search the text as typed.")] = False,
    as_json: AsJson = False,
    paths: Annotated[
        bool, typer.Option("--paths", help="Print only the pictures' paths, one a line.")
    ] = False,
    null: Annotated[
        bool, typer.Option("-0", "--null", help="The same, each ended by NUL, for xargs -0.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a .csv, a .html or a .png or .jpg sheet."),
    ] = None,
    no_thumbnails: Annotated[
        bool, typer.Option("--no-thumbnails", help="Show no pictures in the terminal.")
    ] = False,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """List the images that best match TEXT, and why."""
    from sgret.cli import answers
    from sgret.retrieval.graph_query import read_graph_query
    from sgret.retrieval.options import Options
    from sgret.retrieval.searcher import Searcher
    from sgret.views import documents

    def accept(line: str) -> "str | SceneGraph":
        options.check(line)
        return read_graph_query(line) if graph else line

    options = Options(sys.maxsize if every else top, scorer, strict or every, exhaustive, verbatim)
    if like is not None and (text or file or graph):
        raise InputError("--like takes the place of a text, --file and --graph. Give only one.")
    if as_json and (paths or null):
        raise InputError("--json and --paths do not go together.")
    if save:
        documents.check_name(save)
    lines = inputs(text, file, accept) if like is None else [(like, like)]
    show = partial(answers.print_explained, thumbnails=not no_thumbnails)
    if as_json or paths or null:
        end = b"\0" if null else b"\n"
        show = partial(answers.print_as_json) if as_json else partial(answers.print_paths, end=end)
    accepted = [(line, asked) for line, asked in lines if not isinstance(asked, InputError)]
    with Searcher.open(folder, parser=parser, encoder=encoder) as searcher:
        if like is None:
            found = searcher.answers([asked for _, asked in accepted], options)
        else:
            found = iter([searcher.like(like, options)])
        if save:  # First, since whoever reads the output may stop early.
            found, kept = tee(found)
            results = [(line, a.hits) for (line, _), a in zip(accepted, kept, strict=True)]
            documents.save(results, save)
            note(f"Wrote {count(sum(len(hits) for _, hits in results), 'hit')} to {save}.")
        for line, asked in lines:
            show(line, asked if isinstance(asked, InputError) else next(found))
