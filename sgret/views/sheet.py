"""Results as one picture: a contact sheet."""

import math
import textwrap
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from sgret.errors import InputError
from sgret.parallel import on_threads
from sgret.views.cards import Results, best_description, thumbnail

_MAX_ON_A_SHEET = 600
_SIDE, _TEXT, _SPACE, _COLUMNS, _LETTERS = 256, 56, 12, 5, 36


def save_sheet(results: Results, path: Path, comment: str) -> None:
    """Write each query with rows of its hits, as a PNG or a JPEG."""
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
        pen.text((_SPACE, top), _lines(query, 120, 1), "black", _font(18))
        pictures = on_threads(partial(thumbnail, longest=_SIDE), hits)
        for at, (hit, picture) in enumerate(zip(hits, pictures, strict=True)):
            x, y = _SPACE + at % _COLUMNS * width, top + title + at // _COLUMNS * height
            pen.rectangle((x, y, x + _SIDE, y + _SIDE), "#eeeeee")
            if picture:
                left, above = ((_SIDE - side) // 2 for side in picture.size)
                sheet.paste(picture, (x + left, y + above))
            label = _lines(f"{at + 1}. {hit.score:.2f} {hit.image[-26:]}", _LETTERS, 1)
            text = f"{label}\n{_lines(best_description(hit)[0], _LETTERS, 2)}"
            pen.text((x, y + _SIDE + 4), text, "black", _font(13))
        top += title + count * height
    (tags := PngImagePlugin.PngInfo()).add_text("Comment", comment)
    sheet.save(path, comment=comment, pnginfo=tags)


def _lines(text: str, width: int, most: int) -> str:
    return textwrap.fill(
        text.encode(errors="replace").decode(), width, max_lines=most, placeholder="…"
    )


@cache
def _font(size: int) -> Any:
    """Pillow's own font has no accented letters."""
    for name in ("DejaVuSans.ttf", "Arial.ttf", "arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, size - 1)
    return ImageFont.load_default(size)
