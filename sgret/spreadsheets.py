"""Tables of text, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

SEPARATORS = "\t,;|"
SAMPLE_LINES = 200  # Enough for any title and empty rows, with some rows of data.
_TITLE_ROWS = 20


class Row(NamedTuple):
    line: int
    cells: list[str]  # Without the empty ones at the end.
    width: int  # With them.


def read_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    r"""Yield the rows that have any text. A line whose quotes are not CSV's is split as it stands.

    >>> [row.cells for row in read_rows(['a,"b, c"\n', ',\n', 'd,"Stop" sign,\n'], ",")]
    [['a', 'b, c'], ['d', '"Stop" sign']]
    """
    rest, number = iter(lines), 1
    returned: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        if (line := returned.popleft() if returned else next(rest, None)) is not None:
            taken.append(line)
        return line

    # A stray quote runs on over the rows below, which show by their files' names or addresses.
    name, parting = r"[\w-]\.[a-z]\w{2,3}(#\d+)?", re.escape(separator)
    swallowed = rf"[\r\n]\S*{name}{parting}|{parting}(https?://\S+|\S*{name})[\r\n]"
    spaced = separator in ",;"
    while True:
        reader = csv.reader(
            iter(take, None), delimiter=separator, strict=True, skipinitialspace=spaced
        )
        try:
            if (cells := next(reader, None)) is None:
                return
            if any(re.search(swallowed, cell) for cell in cells if len(taken) > 1):
                raise csv.Error
        except csv.Error:
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            plain = taken[0].rstrip("\r\n").split(separator)
            cells = [re.sub(r'(?s)^\s*"(.*)"\s*$', r"\1", cell) for cell in plain]
        width = len(cells)
        while cells and not cells[-1].strip(" \t\ufeff\x1a\xa0"):
            cells.pop()
        if cells:
            yield Row(number, cells, width)
        number += len(taken)
        taken.clear()


def inert(cell: object) -> str:
    """Return a cell that a spreadsheet will show, and not run as a formula.

    >>> inert("=1+1"), inert("a=b"), inert(None)
    ("'=1+1", 'a=b', '')
    """
    return re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", "" if cell is None else str(cell))


def heading(cell: str) -> str:
    """Return a header's cell in one spelling.

    >>> heading(" File_Name* "), heading("Caption #2")
    ('filename', 'caption2')
    """
    return re.sub(r"[\W_]", "", cell.casefold())


def find_header(sample: Sequence[str], fits: Callable[[list[str]], bool]) -> tuple[str, Row] | None:
    """Return the separator and the row that `fits` as a header, below any title; else None."""
    found = (
        (separator, row)
        for separator in SEPARATORS
        for row in islice(read_rows(sample, separator), _TITLE_ROWS)
        if fits(row.cells)
    )
    return min(found, key=lambda pair: (pair[1].line, -len(pair[1].cells)), default=None)
