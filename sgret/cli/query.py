"""`sgret query`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from sgret.cli.arguments import AsJson, EncoderFolder, IndexFolder, LinesFile, ParserFolder, inputs
from sgret.cli.terminal import print_json, safe
from sgret.errors import InputError
from sgret.options import DEFAULT_INDEX, Scorer

if TYPE_CHECKING:
    from sgret.parsing.graph import SceneGraph
    from sgret.retrieval.hits import Answer, Hit, Reason


def query(
    text: Annotated[list[str] | None, typer.Argument(help="What the image shows.")] = None,
    file: LinesFile = None,
    folder: IndexFolder = DEFAULT_INDEX,
    top: Annotated[int, typer.Option("-k", "--top", help="Images to list.")] = 10,
    scorer: Annotated[Scorer, typer.Option(help="paper is the exact tuple F-score.")] = "default",
    graph: Annotated[
        bool,
        typer.Option("--graph", help='The query is a graph: "man, ride, horse; horse, brown".'),
    ] = False,
    like: Annotated[
        str | None, typer.Option(metavar="IMAGE", help="Find more like this indexed image.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Only images with every fact.")] = False,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Skip the prefilter.")] = False,
    verbatim: Annotated[bool, typer.Option("--verbatim", help="Mend no typos.")] = False,
    as_json: AsJson = False,
    parser: ParserFolder = None,
    encoder: EncoderFolder = None,
) -> None:
    """List the images that best match TEXT, and why."""
    from sgret.retrieval.graph_query import read_graph_query
    from sgret.retrieval.options import Options
    from sgret.retrieval.searcher import Searcher

    def accept(line: str) -> "str | SceneGraph":
        options.check(line)
        return read_graph_query(line) if graph else line

    options = Options(top, scorer, strict, exhaustive, verbatim)
    if like is not None and (text or file or graph):
        raise InputError("--like takes the place of a text, --file and --graph. Give only one.")
    lines = inputs(text, file, accept) if like is None else []
    show = _print_json if as_json else _print
    with Searcher.open(folder, parser=parser, encoder=encoder) as searcher:
        if like is not None:
            show(like, searcher.like(like, options))
        answers = searcher.answers([q for _, q in lines if not isinstance(q, InputError)], options)
        for line, asked in lines:
            show(line, asked if isinstance(asked, InputError) else next(answers))


def _print_json(text: str, answer: "Answer | InputError") -> None:
    if isinstance(answer, InputError):
        print_json({"query": text, "hits": [], "error": str(answer)})
        return
    hits = [{k: v for k, v in asdict(hit).items() if v is not None} for hit in answer.hits]
    corrected = {"corrected": answer.corrected} if answer.corrected else {}
    print_json({"query": text, **corrected, "facts": answer.facts, "hits": hits})


def _print(text: str, answer: "Answer | InputError") -> None:
    typer.secho(safe(text), bold=True)
    if isinstance(answer, InputError):
        typer.echo(f"Refused: {safe(answer)}\n")
        return
    if answer.corrected:
        typer.echo(f"Searched for: {safe(answer.corrected)}")
    if answer.facts:
        typer.secho(f"Facts: {_facts(answer.facts)}", dim=True)
    for place, hit in enumerate(answer.hits, 1):
        _print_hit(place, hit)
    typer.echo("" if answer.hits else "No match.\n")


def _print_hit(place: int, hit: "Hit") -> None:
    typer.echo(f"\n{place:>2}. {typer.style(safe(hit.image), bold=True)}  {hit.score:.3f}")
    if hit.path:
        typer.secho(f"    {safe(hit.path)}", dim=True)
    _print_reasons("matched", "green", "~", hit.matches)
    if hit.absent:
        _print_line("absent", "green", _facts(hit.absent))
    if hit.missing:
        _print_line("missing", "yellow", _facts(hit.missing))
    _print_reasons("close", "yellow", "~", hit.partial)
    _print_reasons("against", "red", "but", hit.conflicts)
    if hit.nearest:
        _print_line("nearest", "yellow", f'"{safe(hit.nearest)}"')


def _print_reasons(label: str, colour: str, joint: str, reasons: "tuple[Reason, ...]") -> None:
    for description in dict.fromkeys(reason.description for reason in reasons):
        pairs = (
            _facts([r.query]) + ("" if r.found == r.query else f" {joint} {_facts([r.found])}")
            for r in reasons
            if r.description == description
        )
        _print_line(label, colour, "  ".join(pairs))
        _print_line("", colour, f'in "{safe(description)}"')


def _print_line(label: str, colour: str, text: str) -> None:
    typer.echo(f"    {typer.style(f'{label:<8}', fg=colour)} {text}")


def _facts(facts: Iterable[tuple[str, ...]]) -> str:
    return safe("  ".join(f"({', '.join(fields)})" for fields in facts))
