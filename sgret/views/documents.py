"""Results as a file to keep: a contact sheet, a page, or a table."""

import base64
import csv
from pathlib import Path

from sgret.errors import InputError
from sgret.files import replacing
from sgret.parallel import on_threads
from sgret.parsing.graph import write_fields
from sgret.retrieval.hits import Hit
from sgret.spreadsheets import inert
from sgret.views.cards import Results, best_description, thumbnail

_MARK = "sgret results"  # In the page's title, and in a sheet's comment.
_HEADER = ("query", "rank", "image", "score", "path", "description", "model", "matched")
_SIDE = 512


def check_name(path: Path) -> None:
    """Refuse a file whose ending names no kind of document, or that is some other work."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"--save needs a name that ends in {', '.join(_WRITERS)}.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            start = file.read(1000)
        if not any(mark.encode() in start for mark in (_MARK, ",".join(_HEADER))):
            raise InputError(f"{path} exists and is not saved results. Choose another name.")
    elif not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to save into.")


def save(results: Results, path: Path) -> None:
    """Write the kind of document that the name's ending calls for."""
    check_name(path)
    with replacing(path) as file:
        _WRITERS[path.suffix.lower()](results, file)


def _table(results: Results, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(_HEADER)
        for query, hits in results:
            for rank, hit in enumerate(hits, 1):
                matched = write_fields(reason.found for reason in hit.matches)
                row = query, rank, hit.image, hit.score, hit.path, *best_description(hit), matched
                table.writerow(map(inert, row))


def _page(results: Results, path: Path) -> None:
    from jinja2 import Environment, PackageLoader

    from sgret.index.pictures.opening import jpeg

    def card(hit: Hit) -> tuple[Hit, str, str | None, str | None]:
        picture = thumbnail(hit, _SIDE)
        data = base64.b64encode(jpeg(picture)).decode() if picture else None
        return hit, *best_description(hit), data

    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template(
        "results.html"
    )
    sections = ((query, on_threads(card, hits)) for query, hits in results)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(template.generate(sections=sections))


def _sheet(results: Results, path: Path) -> None:
    from sgret.views.sheet import save_sheet

    save_sheet(results, path, _MARK)


_WRITERS = {".csv": _table, ".html": _page, ".jpg": _sheet, ".png": _sheet}
