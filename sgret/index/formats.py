"""The JSON records of each source format, and the images that they describe."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from sgret.errors import SourceError
from sgret.files import shaped
from sgret.index.images import Box, Description


class Entry(NamedTuple):
    """What one record says of one image."""

    name: str
    descriptions: list[Description]
    pictures: tuple[str, ...]  # Where the picture may be, from the pictures' folder.


class BoxedCaption(Struct):
    text: str
    box: Box | None = None


Caption = str | BoxedCaption | None


def describe(caption: Caption) -> Description:
    """Return a caption of sgret's JSON lines as a description."""
    if isinstance(caption, BoxedCaption):
        return Description(caption.text, caption.box)
    return Description(caption or "")


class _Line(Struct):
    file_name: str | int
    captions: list[Caption] | str | None

    def entries(self) -> Iterator[Entry]:
        captions = self.captions if isinstance(self.captions, list) else [self.captions]
        name = str(self.file_name)
        yield Entry(name, list(map(describe, captions)), (name,))


class _CocoImage(Struct):
    id: int | str
    file_name: str


class _CocoCaption(Struct):
    image_id: int | str
    caption: str | None


class _Coco(Struct):
    images: list[_CocoImage]
    annotations: list[_CocoCaption]

    def __post_init__(self) -> None:
        listed = {str(image.id) for image in self.images}
        if len(listed) < len({(str(image.id), image.file_name) for image in self.images}):
            raise ValueError("Two of `images` have the same `id`")
        for caption in self.annotations:
            if str(caption.image_id) not in listed:
                raise ValueError(f"A caption is for image {caption.image_id}, not in `images`")

    def entries(self) -> Iterator[Entry]:
        found = {str(i.id): Entry(i.file_name, [], (i.file_name,)) for i in self.images}
        for caption in self.annotations:
            found[str(caption.image_id)].descriptions.append(describe(caption.caption))
        yield from found.values()


class Region(Struct):
    """Visual Genome writes `width` and `height`, Schuster et al. `w` and `h`."""

    phrase: str | None
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    w: float | None = None
    h: float | None = None

    def description(self) -> Description:
        """Return the phrase, with the box if it is whole and has an area."""
        width, height = self.width or self.w, self.height or self.h
        if self.x is None or self.y is None or not width or not height:
            return Description(self.phrase or "")
        return Description(self.phrase or "", (self.x, self.y, width, height))


class Regions(Struct):
    """An image of Visual Genome or of Schuster et al., which is named by its id."""

    id: int | str | None = None
    image_id: int | str | None = None
    url: str | None = None
    regions: list[Region] = []

    def __post_init__(self) -> None:
        if self.id is None and self.image_id is None:
            raise ValueError("Object missing required field `id`")

    @property
    def name(self) -> str:
        return str(self.image_id if self.id is None else self.id)

    def entries(self) -> Iterator[Entry]:
        file = unquote(self.url.rpartition("/")[2]) if self.url else f"{self.name}.jpg"
        pictures = (file, f"VG_100K/{file}", f"VG_100K_2/{file}")
        yield Entry(self.name, [region.description() for region in self.regions], pictures)


def entries(record: Any, place: str) -> Iterator[Entry]:
    """Recognise a record by its fields, and yield its images."""
    keys = record.keys() if isinstance(record, dict) else set()
    if keys & {"captions", "file_name"}:
        return shaped(record, _Line, place).entries()
    if "annotations" in keys:
        return shaped(record, _Coco, place).entries()
    if "regions" in keys or keys >= {"url", "objects"}:
        return shaped(record, Regions, place).entries()
    raise SourceError(
        f'{place}: expected {{"file_name": ..., "captions": [...]}}, COCO captions, '
        "Visual Genome region descriptions or the Schuster format."
    )
