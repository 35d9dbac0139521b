"""Arguments that several commands share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from sgret.errors import InputError
from sgret.options import Device

T = TypeVar("T")

IndexFolder = Annotated[
    Path, typer.Option("--index", envvar="SGRET_INDEX", metavar="DIR", help="The index's folder.")
]
EncoderFolder = Annotated[
    Path | None,
    typer.Option(
        "--encoder",
        envvar="SGRET_ENCODER",
        metavar="DIR",
        help="Read the text encoder from this folder instead of the hub.",
    ),
]
ParserFolder = Annotated[
    Path | None,
    typer.Option("--parser", metavar="DIR", help="A trained parser, or another project's."),
]
OnDevice = Annotated[
    Device, typer.Option(help="auto takes a GPU if torch is installed and has one.")
]
LinesFile = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE", help="Read one input a line; - is standard input."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each input.")]
NoAmr = Annotated[bool, typer.Option("--no-amr", help="Parse from the text alone, to compare.")]


def inputs(
    words: Sequence[str] | None, file: Path | None, accept: Callable[[str], T]
) -> list[tuple[str, T | InputError]]:
    """Return each input with what `accept` makes of it. A file's lines are refused singly."""
    if (file is None) == (not words):
        raise InputError("Give either a text or --file, with one text a line.")
    if file is None:
        text = " ".join(words or ())
        return [(text, accept(text))]

    def attempt(line: str) -> T | InputError:
        try:
            return accept(line)
        except InputError as error:
            return error

    return [(line, attempt(line)) for line in _lines(file)]


def _lines(file: Path) -> list[str]:
    from sgret.files import chunks_of, lines_of, read_chunks

    piped = str(file) == "-"
    chunks = chunks_of(sys.stdin.buffer, "The input") if piped else read_chunks(file)
    return [line.rstrip("\r\n") for line in lines_of(chunks, "The input" if piped else file)]
