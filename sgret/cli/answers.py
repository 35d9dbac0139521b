"""An answer on stdout: as text, as JSON, or as paths."""

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict

import typer

from sgret.cli.terminal import note, print_json, safe
from sgret.cli.thumbnails import show
from sgret.errors import InputError
from sgret.retrieval.hits import Answer, Hit, Reason


def print_paths(text: str, answer: Answer | InputError, end: bytes) -> None:
    """Print the pictures' paths alone. Whatever is left out is counted on stderr."""
    if isinstance(answer, InputError):
        note(f"Refused {text[:100]!r}: {answer}")
        return
    paths = [str(hit.path) for hit in answer.hits if hit.path]
    # A line break in a name would pass for a second path.
    whole = [path for path in paths if end != b"\n" or not {"\n", "\r"} & set(path)]
    for path in whole:
        typer.echo(os.fsencode(safe(path) if sys.stdout.isatty() else path) + end, nl=False)
    if answer.corrected:
        note(f"Searched for: {answer.corrected}")
    if answer.note:
        note(answer.note)
    if len(paths) < len(answer.hits):
        note(f"{len(answer.hits) - len(paths):,} of the hits have no picture.")
    if len(whole) < len(paths):
        note(f"{len(paths) - len(whole):,} of the paths have a line break. Use -0.")


def print_as_json(text: str, answer: Answer | InputError) -> None:
    """Print one line, without the fields that are None."""
    if isinstance(answer, InputError):
        print_json({"query": text, "hits": [], "error": str(answer)})
        return
    hits = [{k: v for k, v in asdict(hit).items() if v is not None} for hit in answer.hits]
    remarks = {k: v for k, v in (("corrected", answer.corrected), ("note", answer.note)) if v}
    print_json({"query": text, **remarks, "facts": answer.facts, "hits": hits})


def print_explained(text: str, answer: Answer | InputError, thumbnails: bool) -> None:
    """Print each hit with its reasons."""
    typer.secho(safe(text), bold=True)
    if isinstance(answer, InputError):
        typer.echo(f"Refused: {safe(answer)}\n")
        return
    if answer.corrected:
        typer.echo(f"Searched for: {safe(answer.corrected)}")
    if answer.note:
        typer.secho(safe(answer.note), fg="yellow")
    if answer.facts:
        typer.secho(f"Facts: {_facts(answer.facts)}", dim=True)
    for place, hit in enumerate(answer.hits, 1):
        _print_hit(place, hit, thumbnails)
    typer.echo("" if answer.hits else "No match.\n")


def _print_hit(place: int, hit: Hit, thumbnails: bool) -> None:
    typer.echo(f"\n{place:>2}. {typer.style(safe(hit.image), bold=True)}  {hit.score:.3f}")
    if hit.path:
        typer.secho(f"    {safe(hit.path)}", dim=True)
    if thumbnails:
        show(hit)
    _print_reasons("matched", "green", "~", hit.matches)
    if hit.absent:
        _print_line("absent", "green", _facts(hit.absent))
    if hit.missing:
        _print_line("missing", "yellow", _facts(hit.missing))
    _print_reasons("close", "yellow", "~", hit.partial)
    _print_reasons("against", "red", "but", hit.conflicts)
    if hit.nearest:
        _print_line("nearest", "yellow", f'"{safe(hit.nearest)}"')


def _print_reasons(label: str, colour: str, joint: str, reasons: tuple[Reason, ...]) -> None:
    for description, model in dict.fromkeys((r.description, r.model) for r in reasons):
        pairs = (
            _facts([r.query]) + ("" if r.found == r.query else f" {joint} {_facts([r.found])}")
            for r in reasons
            if r.description == description
        )
        _print_line(label, colour, "  ".join(pairs))
        _print_line("", colour, f'in "{safe(description)}"' + " (model-written)" * bool(model))


def _print_line(label: str, colour: str, text: str) -> None:
    typer.echo(f"    {typer.style(f'{label:<8}', fg=colour)} {text}")


def _facts(facts: Iterable[tuple[str, ...]]) -> str:
    return safe("  ".join(f"({', '.join(fields)})" for fields in facts))
