"""CSV and TSV files, with a header or, like Flickr's tokens and Conceptual Captions, without."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice

from sgret.files import lines_of
from sgret.index.sources.columns import Named
from sgret.index.sources.entries import Entries, Skipped, or_skipped
from sgret.index.sources.layouts import IMAGE_NAME, Layout, layout_of
from sgret.spreadsheets import SAMPLE_LINES, heading, read_rows

_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*" """.strip()
_LIST = re.compile(rf"\[\s*(?:(?:{_STRING}|None|null|nan)[\s,]*)*\]")
_RUN_TOGETHER = re.compile(r"\s*(\d+)\s{2,}(\S.*)")


def row_entries(chunks: Iterable[str], origin: object, named: Named) -> Entries:
    """Yield an image for each row, and name the rows that have none."""
    lines = lines_of(chunks, origin)
    sample = list(islice(lines, SAMPLE_LINES))
    layout = layout_of(sample, origin, named)
    columns, header = layout.columns, list(map(heading, layout.header))
    for line, cells, _ in read_rows(chain(sample, lines), layout.separator):
        place = f"{origin}, line {line}"
        # Files that were joined have their header again.
        if line < layout.start or (len(cells) == len(header) and [*map(heading, cells)] == header):
            continue
        if len(cells := _fitted(cells, layout)) > layout.width:
            yield Skipped(place, "The row has more cells than the header. Quote its text.")
            continue
        row: list[object] = [*map(str.strip, cells), *[""] * (layout.width - len(cells))]
        if not header:
            row[columns.name] = re.sub(r"#\d+$", "", str(row[columns.name]))
        for at in columns.texts:
            row[at] = _unlisted(str(row[at]))
        entry = columns.entry(row, place)
        if any(description.text for description in entry.descriptions):
            yield or_skipped(entry)
        else:
            yield Skipped(place, "The row has no description.")
            yield from [or_skipped(entry)] if IMAGE_NAME.fullmatch(entry.name) else []


def _fitted(cells: list[str], layout: Layout) -> list[str]:
    """Mend a row that has too many cells or too few, where it is plain how."""
    width, name, ends_in_text = (
        layout.width,
        layout.columns.name,
        layout.width - 1 in layout.columns.texts,
    )
    if len(cells) == width + 1 and layout.header:  # R numbers its rows, in no column.
        here, next_ = (bool(IMAGE_NAME.fullmatch(cell.strip())) for cell in cells[name : name + 2])
        cells = cells[1:] if next_ and not here and cells[0].isdecimal() else cells
    if len(cells) > width and ends_in_text:
        joint = ", " if layout.separator == "," else layout.separator
        return [*cells[: width - 1], joint.join(cells[width - 1 :])]
    # Kaggle's Flickr30k has a row that lacks the bar after the caption's number.
    if (
        len(cells) == width - 1 > 1
        and ends_in_text
        and (found := _RUN_TOGETHER.fullmatch(cells[-1]))
    ):
        return [*cells[:-1], *found.groups()]
    return cells


def _unlisted(cell: str) -> str | list[str]:
    """Read a list of captions that JSON, Python or NumPy wrote into one cell.

    >>> _unlisted('''['a dog' "a cat's toy"]'''), _unlisted("[sic]")
    (['a dog', "a cat's toy"], '[sic]')
    """
    if _LIST.fullmatch(cell):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return list(map(read, re.findall(_STRING, cell)))
    return cell
