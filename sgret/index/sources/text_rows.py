"""CSV and TSV files, with a header or, like Flickr's tokens and Conceptual Captions, without."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice

from sgret.errors import SourceError
from sgret.files import lines_of
from sgret.index.images import PICTURE_ENDINGS
from sgret.index.sources.columns import ADDRESS, Columns, Named, columns_of, is_header
from sgret.index.sources.entries import Entries, Skipped, or_skipped
from sgret.spreadsheets import SAMPLE_LINES, SEPARATORS, Row, find_header, heading, read_rows

_PICTURE = rf"[^\t]*({'|'.join(map(re.escape, PICTURE_ENDINGS))})(\.\d)?"
_NAME = re.compile(rf"{_PICTURE}(#\d+)?|{ADDRESS.pattern}\S+|[^\s,;|]+#\d+", re.IGNORECASE)


def row_entries(chunks: Iterable[str], origin: object, named: Named) -> Entries:
    """Yield an image for each row, and name the rows that have none."""
    lines = lines_of(chunks, origin)
    sample = list(islice(lines, SAMPLE_LINES))
    if found := find_header(sample, lambda cells: is_header(cells, named)):
        separator, header = found
        columns, width = columns_of(header.cells, named, origin), len(header.cells)
    else:
        separator, header, columns, width = _without_header(sample, origin, named)
    headings = list(map(heading, header.cells))
    for line, cells in read_rows(chain(sample, lines), separator):
        place = f"{origin}, line {line}"
        # Files that were joined have their header again.
        if line <= header.line or (len(cells) == width and list(map(heading, cells)) == headings):
            continue
        if len(cells) > width and width - 1 in columns.texts:
            cells[width - 1 :] = [
                (", " if separator == "," else separator).join(cells[width - 1 :])
            ]
        if len(cells) > width:
            yield Skipped(place, "The row has more cells than the header. Quote its text.")
            continue
        row: list[object] = [*map(str.strip, cells), *[""] * (width - len(cells))]
        if not found:
            row[columns.name] = re.sub(r"#\d+$", "", str(row[columns.name]))
        for at in columns.texts:
            row[at] = _unlisted(str(row[at]))
        entry = columns.entry(row, place)
        if any(description.text for description in entry.descriptions) or _NAME.match(entry.name):
            yield or_skipped(entry)
        else:
            yield Skipped(place, "The row has no description.")


def _without_header(
    sample: Sequence[str], origin: object, named: Named
) -> tuple[str, Row, Columns, int]:
    """Find the separator that sets pictures' names apart, and the one column of words."""
    tables = {separator: list(read_rows(sample, separator)) for separator in SEPARATORS}

    def names(separator: str) -> list[tuple[Row, int]]:
        rows = (row for row in tables[separator] if len(row.cells) > 1)
        return [(r, at) for r in rows for at, c in enumerate(r.cells) if _NAME.fullmatch(c.strip())]

    def fit(separator: str) -> tuple[int, int]:
        split = sum(len(row.cells) > 1 for row in tables[separator])
        return len({row.line for row, _ in names(separator)}), split

    separator = max(SEPARATORS, key=fit)
    rows, naming = tables[separator], names(separator)
    start = naming[0][0].line if naming else 1
    data = [row.cells for row in rows if row.line >= start]
    width = min((len(cells) for cells in data if len(cells) > 1), default=0)
    name_places = sorted({at for _, at in naming if at < width})
    wordy = [at for at in range(width) if any(" " in "".join(c[at : at + 1]).strip() for c in data)]
    texts = [at for at in (wordy if width > 2 else range(width)) if at not in name_places]
    guessed = Named(
        named.name or (str(name_places[0] + 1) if len(name_places) == 1 else None),
        named.texts or ((str(texts[0] + 1),) if len(texts) == 1 else ()),
    )
    wanted = (guessed.name or "", *(guessed.texts or [""]))
    plausible = named.name or 2 * len(naming) >= len(data)
    if plausible and all(each.isdecimal() for each in wanted):
        width = max(width, *map(int, wanted))
        columns = columns_of([""] * width, guessed, origin)
        return separator, Row(start - 1, []), columns, width
    widest = max(rows[:SAMPLE_LINES], key=lambda row: len(row.cells), default=Row(1, []))
    columns_of(widest.cells, named, origin)
    raise SourceError(f"{origin}: expected a header, with a name and a description.")


def _unlisted(cell: str) -> str | list[str]:
    """Read a list of captions that pandas or JSON wrote into one cell."""
    if re.fullmatch(r"""\[\s*["'].*["']\s*\]""", cell, re.DOTALL):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
            listed = ast.literal_eval(cell)
            if all(isinstance(each, str) for each in listed):
                return list(listed)
    return cell
