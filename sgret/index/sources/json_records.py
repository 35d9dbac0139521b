"""The JSON records of each source format, and the images that they describe."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from sgret.errors import SourceError
from sgret.index.images import Description
from sgret.index.sources.captions import Caption, describe, describe_all
from sgret.index.sources.columns import Named, NoColumnsError, columns_of, has_name, pictures_of
from sgret.index.sources.entries import Entries, Entry, Skipped
from sgret.json_files import records_in, shaped

_LISTS = frozenset({"images", "annotations"})


class _Line(Struct):
    file_name: str | int
    captions: list[Caption] | str | None
    path: Any = None  # From `sgret export`.

    def entry(self, place: str) -> Entry:
        name = str(self.file_name)
        known = (self.path,) if isinstance(self.path, str) and Path(self.path).is_absolute() else ()
        return Entry(place, name, describe_all(self.captions), known + pictures_of(name))


class _Sentence(Struct):
    raw: str | None


class _KarpathyImage(Struct):
    filename: str
    sentences: list[_Sentence]
    filepath: str = "."

    def entry(self, place: str) -> Entry:
        descriptions = [describe(sentence.raw) for sentence in self.sentences]
        pictures = f"{self.filepath}/{self.filename}", self.filename
        return Entry(place, self.filename, descriptions, pictures)


class _CocoImage(Struct):
    id: int | str
    file_name: str


class _CocoCaption(Struct):
    image_id: int | str
    caption: str | None


class _Coco:
    """Joins captions to the images' names, whichever come first in the file."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._early: list[tuple[_CocoCaption, str]] = []

    def image(self, image: _CocoImage, place: str) -> Entry:
        if self._names.setdefault(str(image.id), image.file_name) != image.file_name:
            raise SourceError(f"{place}: Two of `images` have the same `id`.")
        return Entry(place, image.file_name, [], (image.file_name,))

    def caption(self, caption: _CocoCaption, place: str) -> Iterator[Entry]:
        if (name := self._names.get(str(caption.image_id))) is None:
            self._early.append((caption, place))
        else:
            yield Entry(place, name, [describe(caption.caption)], (name,))

    def entries(self, record: dict[str, Any], place: str) -> Iterator[Entry]:
        """Read some or all of a COCO file's lists, or of a Karpathy file's."""
        for image in shaped(record.get("images", []), list[dict[str, Any]], place):
            if "filename" in image and "sentences" in image:
                yield shaped(image, _KarpathyImage, place).entry(place)
            else:
                yield self.image(shaped(image, _CocoImage, place), place)
        for caption in shaped(record.get("annotations", []), list[_CocoCaption], place):
            yield from self.caption(caption, place)

    def finish(self) -> Iterator[Entry]:
        for caption, place in self._early:
            if str(caption.image_id) not in self._names:
                lost = caption.image_id
                raise SourceError(f"{place}: A caption is for image {lost}, not in `images`.")
            yield from self.caption(caption, place)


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
    paragraph: Any = None
    file_name: str | None = None  # From `sgret export`.

    def __post_init__(self) -> None:
        if self.id is None and self.image_id is None:
            raise ValueError("Object missing required field `id`")

    @property
    def name(self) -> str:
        return self.file_name or str(self.image_id if self.id is None else self.id)

    def entry(self, place: str) -> Entry:
        file = unquote(self.url.rpartition("/")[2]) if self.url else f"{self.name}.jpg"
        file = self.file_name or file
        descriptions = [region.description() for region in self.regions]
        if isinstance(self.paragraph, str) and not self.regions:
            descriptions = [Description(self.paragraph)]
        return Entry(place, self.name, descriptions, (file, f"VG_100K/{file}", f"VG_100K_2/{file}"))


def json_entries(chunks: Iterable[str], origin: object, named: Named) -> Entries:
    """Recognise each record by its fields, and yield its images."""
    in_pieces, first_fault, described = _Coco(), None, False
    for place, record in records_in(chunks, origin, _LISTS):
        if not isinstance(record, dict):
            raise SourceError(f'{place}: expected {{"file_name": ..., "captions": [...]}}.')
        if named == Named() and (shape := _shape(record)):
            yield shaped(record, shape, place).entry(place)
        elif record.keys() & _LISTS and not record.keys() & {"file_name", "captions"}:
            coco = _Coco() if record.keys() >= _LISTS else in_pieces
            yield from coco.entries(record, place)
            yield from coco.finish() if coco is not in_pieces else ()
        else:
            try:
                columns = columns_of(list(record), named, place)
            except NoColumnsError as error:
                # Programs such as exiftool leave out a field that is empty.
                if "file_name" in record or not has_name(list(record)):
                    raise
                first_fault = first_fault or error
                yield Skipped(place, "The record has no description.")
                continue
            yield columns.entry(list(record.values()), place)
        described = True
    if first_fault and not described:
        raise first_fault
    yield from in_pieces.finish()


def _shape(record: dict[str, Any]) -> type[_Line | Regions] | None:
    keys = record.keys()
    if keys >= {"file_name", "captions"} or keys == {"file_name"}:
        return _Line
    if "regions" in keys or keys >= {"url", "objects"} or keys >= {"image_id", "paragraph"}:
        return Regions
    return None
