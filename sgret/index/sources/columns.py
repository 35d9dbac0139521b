"""Which columns of a table, or fields of a record, name an image and describe it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from sgret.errors import SourceError
from sgret.index.images import Box, Description
from sgret.index.sources.entries import Entry
from sgret.json_files import shaped
from sgret.spreadsheets import heading

_IMAGE = "(image|img|picture|pic|photo)"
# The surest kind of heading first.
_NAMES = [
    re.compile(f"{_IMAGE}?(file|filename|filepath|path)|{_IMAGE}(name)?|sourcefile"),
    re.compile(f"{_IMAGE}id"),
    re.compile(f"{_IMAGE}?(url|link)"),
    re.compile("id|name"),
]
_TEXTS = [
    re.compile(f"{_IMAGE}?(caption|description|text|alt|alttext|paragraph)s?\\d*"),
    re.compile(r"(sentence|phrase|comment|prompt|desc|raw)s?\d*"),
]
_FOLDER = re.compile("folder|directory|dir")
ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_ASK = "Name the columns with --name-column and --text-column"


@dataclass(frozen=True, slots=True)
class Named:
    """The columns that the user named, by heading or by number from 1."""

    name: str | None = None
    texts: tuple[str, ...] = ()


class Columns(NamedTuple):
    """Places in a header."""

    name: int
    texts: tuple[int, ...]
    folder: int | None = None

    def entry(self, row: Sequence[Any] | Mapping[int, Any], place: str) -> Entry:
        """Return what a row says. Its picture is at its name, unless that is a web address."""
        name = "" if row[self.name] is None else str(shaped(row[self.name], _Name, place))
        if self.folder is not None and row[self.folder] and name and "/" not in name:
            name = f"{str(row[self.folder]).rstrip('/')}/{name}"
        cells = (shaped(row[at], _Captions, place) for at in self.texts)
        descriptions = [description for cell in cells for description in describe_all(cell)]
        bare = () if "." in name else (f"{name}.jpg", f"{name}.png", f"{name:0>12}.jpg")
        return Entry(place, name, descriptions, () if ADDRESS.match(name) else (name, *bare))


class BoxedCaption(Struct):
    text: str
    box: Box | None = None
    model: str | None = None


Caption = str | BoxedCaption | None
_Captions: Any = list[Caption] | str | None
_Name: Any = str | int


def describe(caption: Caption) -> Description:
    """Return a caption of sgret's JSON lines as a description."""
    if isinstance(caption, BoxedCaption):
        return Description(caption.text, caption.box, caption.model)
    return Description(caption or "")


def describe_all(captions: list[Caption] | str | None) -> list[Description]:
    """Do the same for a list of captions, or for a lone one."""
    return list(map(describe, captions if isinstance(captions, list) else [captions]))


def is_header(cells: Sequence[str], named: Named) -> bool:
    """Say whether a row has a heading for the image and another for its descriptions."""
    names = _places(cells, [named.name] if named.name else (), _NAMES)
    texts = _places(cells, named.texts, _TEXTS)
    numbered = all(wanted.isdecimal() for wanted in (named.name or "", *(named.texts or [""])))
    return bool(names and texts and set(names) != set(texts) and not numbered)


@lru_cache(maxsize=64)
def choose(header: tuple[str, ...], named: Named) -> Columns:
    """Return the columns of a header, or refuse one that leaves them in doubt."""
    names = _places(header, [named.name] if named.name else (), _NAMES)
    texts = [at for at in _places(header, named.texts, _TEXTS) if names != [at]]
    kinds = {heading(header[at]).rstrip("0123456789") for at in texts}
    if not names or not texts:
        lacking = "a description" if names else "an image's name"
        raise SourceError(f"expected a column with {lacking}, among {_listed(header)}. {_ASK}.")
    if len(names) > 1 or (len(kinds) > 1 and not named.texts):
        doubtful, role = (names, "name") if len(names) > 1 else (texts, "text")
        options = _listed([header[at] for at in doubtful])
        raise SourceError(f"{options} could each be the {role}. Choose with --{role}-column.")
    folders = () if named.name else _places(header, (), [_FOLDER])
    return Columns(names[0], tuple(texts), next(iter(folders), None))


def columns_of(header: Sequence[str], named: Named, place: object) -> Columns:
    """Do the same, and say where the header is."""
    try:
        return choose(tuple(header), named)
    except SourceError as error:
        raise SourceError(f"{place}: {error}") from None


def _places(
    header: Sequence[str], wanted: Sequence[str], tiers: list[re.Pattern[str]]
) -> list[int]:
    """Return the places of all that is `wanted`, or else of the surest kind that is there."""
    headings = list(map(heading, header))
    if wanted:
        known = {str(at + 1): at for at in range(len(header))}
        known |= {name: at for names in (headings, header) for at, name in enumerate(names)}
        found = [known.get(name, known.get(heading(name), -1)) for name in wanted]
        return [] if -1 in found else found
    fitting = ([at for at, name in enumerate(headings) if tier.fullmatch(name)] for tier in tiers)
    return next(filter(None, fitting), [])


def _listed(headings: Sequence[str]) -> str:
    return ", ".join(f"`{name.strip()[:40]}`" for name in headings[:12]) or "none"
