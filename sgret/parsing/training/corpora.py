"""Reading training files, each recognised by its content, and writing tables of examples."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from sgret.errors import InputError, SourceError
from sgret.files import read_chunks, read_text, replacing
from sgret.parsing.amr.tree import from_penman, to_penman
from sgret.parsing.graph import SceneGraph, Tuple, read_fields, well_formed, write_fields
from sgret.parsing.text import normalise
from sgret.parsing.training.examples import Example, in_text_order
from sgret.parsing.training.genome import region_examples
from sgret.spreadsheets import SAMPLE_LINES, Row, find_header, heading, read_rows

_COLUMNS = {
    **dict.fromkeys(("text", "caption", "description", "phrase", "sentence"), "text"),
    **dict.fromkeys(("graph", "scenegraph"), "graph"),
    "amr": "amr",
}


def read_examples(path: Path, *, training: bool = False) -> list[Example]:
    """Return the examples of a PENMAN file, a table or Visual Genome's region graphs.

    For `training`, region graphs lose the facts that their descriptions do not mention.
    """
    opening = next(filter(None, map(str.strip, read_chunks(path))))
    if opening[0] in "[{":
        found = list(region_examples(path, mentioned_only=training))
    else:
        is_penman = re.sub(r"(?m)^\s*#.*", "", opening).lstrip().startswith("(")
        found = list((_penman if is_penman else _table)(path, read_text(path)))
    if not (examples := [example for example in found if example.text]):
        raise SourceError(f"{path} has no examples.")
    if skipped := len(found) - len(examples):
        logging.getLogger(__name__).info("Skipped %d in %s with no Latin text.", skipped, path)
    return examples


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """Write a table with the columns `text`, `graph` and `amr`, which `read_examples` reads."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
        table.writerow(["text", "graph", "amr"])
        table.writerows((e.text, write_fields(e.facts), e.amr) for e in examples)


def _penman(path: Path, text: str) -> Iterator[Example]:
    sentence = None
    lines = enumerate((line.strip() for line in text.splitlines()), 1)
    for in_graph, group in groupby(lines, key=lambda line: line[1][:1] not in "#"):
        numbers, block = zip(*group, strict=True)
        if not in_graph:
            sentence = re.search(r"::snt (.*?)( ::\w.*)?$", "\n".join(block), re.MULTILINE)
            continue
        try:
            if not sentence:
                raise InputError("The graph has no `# ::snt` line.")
            yield Example(normalise(sentence[1]), amr=to_penman(from_penman(" ".join(block))))
        except InputError as error:
            raise SourceError(f"{path}, line {numbers[0]}: {error}") from None


def _table(path: Path, text: str) -> Iterator[Example]:
    columns, rows = _columns(path, io.StringIO(text, newline="").readlines())
    for line, row, _ in rows:
        try:
            if len(row) > len(columns):
                raise InputError("The row has more cells than the header. Quote its cells.")
            cells = dict(zip(columns, row, strict=False))
            normal, amr = normalise(cells.get("text", "")), cells.get("amr", "").strip()
            facts = _facts(cells.get("graph", ""), normal)
            yield Example(normal, facts, to_penman(from_penman(amr)) if amr else None)
        except InputError as error:
            raise SourceError(f"{path}, line {line}: {error}") from None


def _columns(path: Path, lines: list[str]) -> tuple[list[str | None], Iterator[Row]]:
    """Return what each column holds, and the rows below any header.

    With no header, cells are split by tabs, and a second column with commas holds graphs.
    """
    sample = lines[:SAMPLE_LINES]
    if found := find_header(sample, lambda cells: "text" in _roles(cells)):
        separator, header = found
        rows = read_rows(lines, separator)
        return _roles(header.cells), (row for row in rows if row.line > header.line)
    if find_header(sample, lambda cells: len(cells) > 1 and any(_roles(cells))):
        raise SourceError(f"{path} has no column named `text` or `caption`.")
    graphs = re.search(r"\t.*,", "".join(sample))
    return ["text", "graph" if graphs else None], read_rows(lines, "\t")


def _roles(header: list[str]) -> list[str | None]:
    return [_COLUMNS.get(heading(cell)) for cell in header]


def _facts(notation: str, text: str) -> tuple[Tuple, ...]:
    facts: Sequence[Tuple]
    if re.match(r"\s*\(", notation):
        facts = in_text_order(SceneGraph.read_factual(notation).statements(), text)
    elif not all(map(well_formed, facts := read_fields(notation))):
        raise InputError("Each fact needs one to three fields, as in `dog, brown; dog, on, rug`.")
    return tuple(dict.fromkeys(tuple(map(normalise, fields)) for fields in facts))
