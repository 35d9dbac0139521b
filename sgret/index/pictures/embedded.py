"""The descriptions that photo programs write into a picture: EXIF, IPTC and XMP."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, IptcImagePlugin
from PIL.ImageFile import ImageFile

from sgret.index.pictures.opening import exif_of, opened
from sgret.index.sources.xmp import xmp_texts
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS

_IPTC_CAPTION = (2, 120)
_WINDOWS = (ExifTags.Base.XPTitle, ExifTags.Base.XPSubject, ExifTags.Base.XPComment)
# What cameras and programs write there by themselves.
_STOCK = re.compile(
    r"""[\W\d_]* | [!-~]*[0-9_\\=][!-~]*  # No words, or a file's name.
    | .*\w[=:]\s?-?\d[\d.]*[;,]\s?\w+[=:]\s?-?\d.*  # Settings.
    | (olympus|(konica\s)?minolta|kodak(\s\S+)*|sanyo|pentax|samsung)?\s?digital\s(still\s)?camera
    | sony\sdsc | samsung(\scsc|\scamera\spictures)? | binary\scomment
    | (image\s)?(created|processed|edited)\swith\s(gimp|vsco|adobe|snapseed|the\sgimp).*
    | default | untitled | screenshot | dav | mde | sdr | hdr(pl)? | cof | dig | rbt | ptr
    | (oz)?nor | smart""",
    re.IGNORECASE | re.VERBOSE,
)


def embedded_texts(path: Path) -> list[str]:
    """Return a picture's distinct descriptions, less those that are only the start of another."""
    with opened(path) as picture:
        found = [" ".join(text.replace("\0", " ").split()) for text in _fields(picture)]
    texts = [t for t in dict.fromkeys(found) if len(t) <= MAX_DESCRIPTION_CHARACTERS]
    texts = [text for text in texts if not _STOCK.fullmatch(text[:1000])]
    return [t for t in texts if not any(other != t and other.startswith(t) for other in texts)]


def _fields(picture: ImageFile) -> Iterator[str]:
    # A damaged block of one kind must not hide the others, or the picture.
    with suppress(Exception):
        exif = exif_of(picture)
        yield _decoded(exif.get(ExifTags.Base.ImageDescription, ""))
        yield from (bytes(exif.get(tag, b"")).decode("utf-16-le", "ignore") for tag in _WINDOWS)
        yield _comment(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment, b""))
    with suppress(Exception):
        captions = (IptcImagePlugin.getiptcinfo(picture) or {}).get(_IPTC_CAPTION, [])
        yield from map(_decoded, captions if isinstance(captions, list) else [captions])
    yield from xmp_texts(picture.info.get("xmp") or b"")
    yield str(picture.info.get("Description", ""))


def _decoded(value: str | bytes) -> str:
    """These fields hold UTF-8, or Windows' Latin from older programs. Pillow reads Latin-1."""
    data = value.encode("latin-1") if isinstance(value, str) else value
    with suppress(UnicodeDecodeError):
        return data.decode()
    return data.decode("cp1252", "replace")


def _comment(value: str | bytes) -> str:
    """EXIF's comment starts with eight bytes that name its encoding."""
    if isinstance(value, str) or not value.startswith((b"ASCII\0", b"UNICODE\0")):
        return _decoded(value) if isinstance(value, str) else ""
    text = value[8:]
    if value.startswith(b"ASCII"):
        return _decoded(text)
    return text.decode("utf-16-be" if text[:1] == b"\0" else "utf-16", "ignore")
