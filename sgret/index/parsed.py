"""Stored images with their parses."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sgret.index.images import Description, Image
from sgret.index.memo import stored_parses
from sgret.index.records import read_record
from sgret.parallel import batches
from sgret.parsing.parser import Parse

_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class ParsedImage:
    """An image's number in its index, and a parse for each of its descriptions."""

    id: int
    image: Image
    parses: tuple[Parse, ...]

    def described(self) -> Iterator[tuple[Description, Parse]]:
        """Yield each description with its parse."""
        return zip(self.image.descriptions, self.parses, strict=True)


def parsed_images(db: sqlite3.Connection, ids: Sequence[int]) -> Iterator[ParsedImage]:
    """Yield stored images in the order of `ids`."""
    for some in batches(ids, _AT_ONCE):
        records = {each: read_record(db, each) for each in some}
        known = stored_parses(db, {text for each in records.values() for text in each.texts()})
        for image_id, record in records.items():
            described = zip(record.image.descriptions, record.sentences, strict=True)
            parses = (Parse(d.text, tuple(known[text] for text in texts)) for d, texts in described)
            yield ParsedImage(image_id, record.image, tuple(parses))
