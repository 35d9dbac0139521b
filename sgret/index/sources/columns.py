"""Which columns of a table, or fields of a record, name an image and describe it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sgret.errors import SourceError
from sgret.index.images import PICTURE_ENDINGS
from sgret.index.sources.captions import Caption, describe_all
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
# A path may be the whole of it or, beside a column of names, only the folder.
_FOLDERS = [re.compile(f"{_IMAGE}?(file)?path|sourcefile"), re.compile("folder|directory|dir")]
_FILES = [re.compile(f"{_IMAGE}?(file|filename)"), re.compile("name")]
ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_Captions: Any = list[Caption] | str | None
_Name: Any = str | int


class NoColumnsError(SourceError):
    """A table or a record is not one of images and descriptions, as far as can be told."""


@dataclass(frozen=True, slots=True)
class Named:
    """The columns that the user named, by heading or by number from 1."""

    name: str | None = None
    texts: tuple[str, ...] = ()

    @property
    def by_number(self) -> bool:
        """Say whether both are named, and by number alone."""
        return all(each.isdecimal() for each in (self.name or "", *(self.texts or [""])))


class Columns(NamedTuple):
    """Places in a header."""

    name: int
    texts: tuple[int, ...]
    folder: int | None = None

    def entry(self, row: Sequence[Any] | Mapping[int, Any], place: str) -> Entry:
        """Return what a row says."""
        name = "" if row[self.name] is None else str(shaped(row[self.name], _Name, place))
        if self.folder is not None and isinstance(folder := row[self.folder], str) and folder:
            if folder.lower().endswith((*PICTURE_ENDINGS, f"/{name.lower()}")) or not name:
                name = folder
            elif "/" not in name:
                name = folder.rstrip("/\\") + f"/{name}"
        cells = (shaped(row[at], _Captions, place) for at in self.texts)
        descriptions = [description for cell in cells for description in describe_all(cell)]
        return Entry(place, name, descriptions, pictures_of(name))


def pictures_of(name: str) -> tuple[str, ...]:
    """Return where an image's picture may be: at its name, unless that is a web address."""
    bare = () if "." in name else (f"{name}.jpg", f"{name}.png", f"{name:0>12}.jpg")
    return () if ADDRESS.match(name) else (name, *bare)


def has_name(cells: Sequence[str]) -> bool:
    """Say whether a row has a heading for the image."""
    return bool(_places(cells, (), _NAMES))


def is_header(cells: Sequence[str], named: Named) -> bool:
    """Say whether a row has a heading for the image and another for its descriptions."""
    names = _places(cells, [named.name] if named.name else (), _NAMES)
    texts = _places(cells, named.texts, _TEXTS)
    return bool(names and texts and set(names) != set(texts))


def columns_of(header: Sequence[str], named: Named, place: object) -> Columns:
    """Return the columns of a header, or refuse one that leaves them in doubt."""
    names, texts, folders = _roles(tuple(header), named)
    if not names or not texts:
        raise no_columns(header, place)
    if len(names) > 1 or (not named.texts and len({_unnumbered(header[at]) for at in texts}) > 1):
        doubtful, role = (names, "name") if len(names) > 1 else (texts, "text")
        options = _listed([header[at] for at in doubtful])
        raise SourceError(
            f"{place}: {options} could each be the {role}. Choose with --{role}-column."
        )
    return Columns(names[0], tuple(texts), next(iter(folders), None))


def no_columns(header: Sequence[str], place: object) -> NoColumnsError:
    """Return the error for a header that lacks the name or the descriptions."""
    return NoColumnsError(
        f"{place}: expected a column of names and one of descriptions, among {_listed(header)}. "
        "Name them with --name-column and --text-column."
    )


@lru_cache(maxsize=64)
def _roles(header: tuple[str, ...], named: Named) -> tuple[list[int], list[int], list[int]]:
    """Return the places that could be the name, the descriptions and the name's folder."""
    names = _places(header, [named.name] if named.name else (), _NAMES)
    folders, files = _places(header, (), _FOLDERS), _places(header, (), _FILES)
    if not named.name and files and set(names) <= {*folders, *files}:
        names = files
    texts = [at for at in _places(header, named.texts, _TEXTS) if names != [at]]
    by_file = not named.name or set(names) <= set(files)
    return names, texts, [at for at in folders if at not in names and by_file]


def _unnumbered(name: str) -> str:
    return heading(name).rstrip("0123456789")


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
