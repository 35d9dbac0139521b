"""Results as a file to keep: a contact sheet, a page, or a table."""

import base64
import csv
import math
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sgret.errors import InputError
from sgret.files import replacing
from sgret.parallel import on_threads
from sgret.parsing.graph import write_fields
from sgret.retrieval.hits import Hit
from sgret.spreadsheets import inert
from sgret.views.cards import best_description, thumbnail

Results = Sequence[tuple[str, Sequence[Hit]]]  # Each query, with its hits.

_MAX_ON_A_SHEET = 600
_SIDE, _TEXT, _SPACE, _COLUMNS, _LETTERS = 256, 56, 12, 5, 40


def check_name(path: Path) -> None:
    """Refuse a file whose ending names no kind of document."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"--save needs a name that ends in {', '.join(_WRITERS)}.")


def save(results: Results, path: Path) -> None:
    """Write the kind of document that the name's ending calls for."""
    check_name(path)
    with replacing(path) as file:
        _WRITERS[path.suffix.lower()](results, file)


def _table(results: Results, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["query", "rank", "image", "score", "path", "description", "model", "matched"]
        )
        for query, hits in results:
            for rank, hit in enumerate(hits, 1):
                matched = write_fields(reason.found for reason in hit.matches)
                row = query, rank, hit.image, hit.score, hit.path, *best_description(hit), matched
                table.writerow(map(inert, row))


def _page(results: Results, path: Path) -> None:
    from jinja2 import Environment, PackageLoader

    from sgret.index.pictures.opening import jpeg

    def card(hit: Hit) -> tuple[Hit, str, str | None, str | None]:
        picture = thumbnail(hit, 2 * _SIDE)
        data = base64.b64encode(jpeg(picture)).decode() if picture else None
        return hit, *best_description(hit), data

    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template(
        "results.html"
    )
    sections = ((query, on_threads(card, hits)) for query, hits in results)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(template.generate(sections=sections))


def _sheet(results: Results, path: Path) -> None:
    from PIL import Image, ImageDraw, ImageFont

    rows = [math.ceil(len(hits) / _COLUMNS) for _, hits in results]
    if _COLUMNS * sum(max(count, 1) for count in rows) > _MAX_ON_A_SHEET:
        raise InputError(
            f"A contact sheet holds {_MAX_ON_A_SHEET} pictures. Save as .html instead."
        )
    width, height, title = _SIDE + _SPACE, _SIDE + _TEXT + _SPACE, 3 * _SPACE
    size = _COLUMNS * width + _SPACE, sum(title + count * height for count in rows) + _SPACE
    sheet = Image.new("RGB", size, "white")
    pen, top = ImageDraw.Draw(sheet), _SPACE
    for (query, hits), count in zip(results, rows, strict=True):
        pen.text((_SPACE, top), _lines(query, 120, 1), "black", ImageFont.load_default(18))
        pictures = on_threads(partial(thumbnail, longest=_SIDE), hits)
        for at, (hit, picture) in enumerate(zip(hits, pictures, strict=True)):
            x, y = _SPACE + at % _COLUMNS * width, top + title + at // _COLUMNS * height
            pen.rectangle((x, y, x + _SIDE, y + _SIDE), "#eeeeee")
            if picture:
                left, above = ((_SIDE - side) // 2 for side in picture.size)
                sheet.paste(picture, (x + left, y + above))
            label = _lines(f"{at + 1}. {hit.score:.2f} {hit.image[-30:]}", _LETTERS, 1)
            text = f"{label}\n{_lines(best_description(hit)[0], _LETTERS, 2)}"
            pen.text((x, y + _SIDE + 4), text, "black", ImageFont.load_default(13))
        top += title + count * height
    sheet.save(path)


def _lines(text: str, width: int, most: int) -> str:
    return textwrap.fill(
        text.encode(errors="replace").decode(), width, max_lines=most, placeholder="…"
    )


_WRITERS = {".csv": _table, ".html": _page, ".jpg": _sheet, ".png": _sheet}
