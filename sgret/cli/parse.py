"""`sgret parse`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgret.cli.arguments import AsJson, LinesFile, NoAmr, OnDevice, ParserFolder, inputs
from sgret.cli.terminal import count, note, print_json, progress_bar, safe
from sgret.errors import InputError
from sgret.progress import silent

if TYPE_CHECKING:
    from sgret.parsing.parser import Parse

_NO_GRAPH = (
    "The parser found no scene graph in the text. It reads English descriptions of pictures."
)


def parse(
    text: Annotated[list[str] | None, typer.Argument(help="An English description.")] = None,
    file: LinesFile = None,
    as_json: AsJson = False,
    svg: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the graph into this file too.")
    ] = None,
    no_amr: NoAmr = False,
    parser: ParserFolder = None,
    device: OnDevice = "cpu",
) -> None:
    """Show the AMR and the scene graph of TEXT."""
    from sgret.parsing.parser import Parse, Parser
    from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check

    if svg and file:
        raise InputError("--svg draws one text, so it does not go with --file.")
    lines = inputs(text, file, lambda line: check(line, "text", MAX_DESCRIPTION_CHARACTERS))
    accepted = [line for line, refusal in lines if refusal is None]
    with progress_bar() as progress:
        # On a terminal, the results show the progress, and a bar would be drawn across them.
        report = progress if file and not sys.stdout.isatty() else silent
        parses = Parser(parser, use_amr=not no_amr, device=device).parse_all(accepted, report)
        failures = 0
        for line, refusal in lines:
            result = Parse(line, ()) if refusal else next(parses)
            error = str(refusal) if refusal else None if result.graph else _NO_GRAPH
            failures += error is not None
            if as_json:
                _print_json(result, error)
            elif error and not file:
                raise InputError(error)
            else:
                _print(result, error)
            if svg and not error:
                _draw(result, svg)
    if failures and file:
        note(f"{failures:,} of {count(len(lines), 'line')} failed to parse.")


def _print_json(result: "Parse", error: str | None) -> None:
    unparsed = [sentence.text for sentence in result.sentences if not sentence.graph]
    faults = {"error": error} if error else {"unparsed": unparsed} if unparsed else {}
    print_json(result.fields() | faults)


def _draw(result: "Parse", path: Path) -> None:
    from sgret.files import replacing
    from sgret.views.drawing import draw, facts_of

    with replacing(path) as file:
        file.write_text(draw(facts_of(result)), encoding="utf-8")


def _print(result: "Parse", error: str | None) -> None:
    from sgret.parsing.amr.tree import indent

    graph, amr = result.graph, result.amr
    rows = {
        "AMR": indent(amr).splitlines() if amr else [],
        "Objects": [", ".join(graph.objects)] if graph else [],
        "Attributes": [f"({', '.join(fields)})" for fields in graph.attributes],
        "Relations": [f"({', '.join(fields)})" for fields in graph.relations],
        "Unparsed": [error] if error else [s.text for s in result.sentences if not s.graph],
    }
    typer.secho(safe(result.text), bold=True)
    for label, lines in rows.items():
        for number, line in enumerate(lines):
            typer.echo(f"  {'' if number else label:<12}{safe(line)}")
