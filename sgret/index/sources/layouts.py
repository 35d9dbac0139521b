"""Working out a text table's separator, header and columns from its first lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sgret.index.images import PICTURE_ENDINGS
from sgret.index.sources.columns import (
    ADDRESS,
    Columns,
    Named,
    columns_of,
    has_name,
    is_header,
    no_columns,
)
from sgret.spreadsheets import SEPARATORS, Row, find_header, read_rows

_ENDING = rf"({'|'.join(map(re.escape, PICTURE_ENDINGS))})(\.\d)?"
IMAGE_NAME = re.compile(
    rf"[^\t]*{_ENDING}(#\d+)?|{ADDRESS.pattern}\S+|[^\s,;|]+#\d+", re.IGNORECASE
)
_HOLDS_A_NAME = re.compile(rf"{_ENDING}\b|{ADDRESS.pattern}", re.IGNORECASE)


class Layout(NamedTuple):
    separator: str
    header: list[str]  # Empty if there is none.
    start: int  # The first line of data.
    width: int
    columns: Columns


def layout_of(sample: Sequence[str], origin: object, named: Named) -> Layout:
    """Return a table's layout, or refuse one that leaves its columns in doubt."""

    def fits(cells: list[str]) -> bool:
        headings = is_header(cells, Named() if named.by_number else named)
        return headings and not any(map(_HOLDS_A_NAME.search, cells))

    if not (found := find_header(sample, fits)):
        return _without_header(sample, origin, named)
    separator, (line, cells, width) = found
    return Layout(separator, cells, line + 1, width, columns_of(cells, named, origin))


def _without_header(sample: Sequence[str], origin: object, named: Named) -> Layout:
    """Take the column of pictures' names, and the one column of words."""
    tables = {separator: list(read_rows(sample, separator)) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda each: _fit(tables[each]))
    rows = [row for row in tables[separator] if len(row.cells) > 1]
    naming = [row for row in rows if _name_places(row)]
    # Titles and unknown headings come before the first row that has a dot where the names are.
    places = sorted({at for row in naming for at in _name_places(row)})
    dotted = (row for row in rows if any("." in "".join(row.cells[at : at + 1]) for at in places))
    start = next(dotted, Row(1, [], 0)).line
    data, above = [r.cells for r in rows if r.line >= start], [r for r in rows if r.line < start]
    width = min(map(len, data), default=0)
    guessed = _guess(data, [at for at in places if at < width], width, named)
    half_known = any(has_name(row.cells) for row in above) and not named.texts
    if half_known or not guessed.by_number or (2 * len(naming) < len(data) and not named.name):
        headings = max(above or rows, key=lambda row: len(row.cells), default=Row(1, [], 0))
        raise no_columns(headings.cells, origin)
    width = max(width, *map(int, (guessed.name or "", *guessed.texts)))
    return Layout(separator, [], start, width, columns_of([""] * width, guessed, origin))


def _name_places(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if IMAGE_NAME.fullmatch(cell.strip())]


def _fit(rows: list[Row]) -> tuple[int, int]:
    """Count the rows that a separator sets a name apart in, and those that it splits at all."""
    split = [row for row in rows if len(row.cells) > 1]
    return sum(bool(_name_places(row)) for row in split), len(split)


def _guess(data: list[list[str]], names: list[int], width: int, named: Named) -> Named:
    words = r"[^\W\d]\S* +\S*[^\W\d]" if width > 2 else r"[^\W\d]"
    texts = [at for at in range(width) if any(re.search(words, cells[at]) for cells in data)]
    texts = [at for at in texts if at not in names]
    return Named(
        named.name or (str(names[0] + 1) if len(names) == 1 else None),
        named.texts or ((str(texts[0] + 1),) if len(texts) == 1 else ()),
    )
