"""Files that describe the one picture whose name they have."""

import re
from pathlib import Path

from msgspec import Struct

from sgret.errors import SourceError
from sgret.files import read_errors, read_text
from sgret.index.images import Description
from sgret.index.sources.entries import Entry, fault
from sgret.index.sources.xmp import xmp_texts
from sgret.json_files import read_shaped

_MAX_BYTES = 1_000_000
# Google Takeout writes `a.jpg.supplemental-metadata.json`, and cuts that short in a long name.
_NAME = re.compile(r"(.+)\.(?:txt|caption|xmp)|(.+\.\w{3,4}?)(?:\.s[a-z-]*)?\.json", re.I | re.S)


class _Takeout(Struct):
    description: str | None = None


def described_name(name: str) -> str | None:
    """Return the picture's name, with or without its ending, if `name` could be a sidecar's.

    >>> [described_name(n) for n in ("a.TXT", "a.jpg.xmp", "a.jpg.supplemental-m.json", "a.json")]
    ['a', 'a.jpg', 'a.jpg', None]
    """
    found = _NAME.fullmatch(name)
    return (found[1] or found[2]) if found else None


def read_sidecar(path: Path) -> list[Description]:
    """Return a description for each line, or those of an XMP or Google Takeout file."""
    with read_errors(path):
        if path.stat().st_size > _MAX_BYTES:
            raise SourceError(f"{path} is larger than the limit of {_MAX_BYTES:,} bytes.")
    if path.suffix.lower() == ".json":
        texts = [each.description or "" for each in read_shaped(path, _Takeout)]
    else:
        texts = (xmp_texts if path.suffix.lower() == ".xmp" else str.splitlines)(read_text(path))
    descriptions = [Description(text, own=True) for text in texts if text.strip()]
    if reason := fault(Entry("", "its picture", descriptions, ())):
        raise SourceError(f"{path}: {reason}")
    return descriptions
