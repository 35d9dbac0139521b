"""Visual Genome's region graphs as examples, and the paper's splits of them by COCO's."""

import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct

from sgret.errors import SourceError
from sgret.json_files import read_records, read_shaped, shaped
from sgret.parsing.coverage import Wording
from sgret.parsing.drawn_graphs import DrawnObject, DrawnRelation, drawn_graph
from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.text import normalise
from sgret.parsing.training.examples import Example, in_text_order

# A description says "of", "with" or "'s" for "has", and may leave out "is" and articles.
_UNSAID = re.compile(r"\b(ha(s|ve)|is|are|an?|the)\b")


class _Region(Struct):
    phrase: str
    objects: list[DrawnObject]
    relationships: list[DrawnRelation] = []


class _Regions(Struct):
    regions: list[_Region]
    image_id: int = -1


class _Attributed(Struct):
    """An image of `attributes.json` or of `scene_graphs.json`."""

    attributes: list[DrawnObject] = []
    objects: list[DrawnObject] = []


class _ImageData(Struct):
    image_id: int
    coco_id: int | None = None


class _CocoImage(Struct):
    id: int


class _Coco(Struct):
    images: list[_CocoImage]


def region_examples(
    path: Path, *, mentioned_only: bool, images: Container[int] | None = None
) -> Iterator[Example]:
    """Yield the regions of `region_graphs.json` that have a graph, of all images or of `images`.

    Attributes that it lacks come from `attributes.json` or `scene_graphs.json` in the same folder.
    """
    attributes = cache(_read_attributes)
    for place, record in read_records(path):
        image = shaped(record, _Regions, place)
        for region in image.regions if images is None or image.image_id in images else ():
            for drawn in (each for each in region.objects if each.attributes is None):
                drawn.attributes = attributes(path.parent).get(drawn.object_id)
            text = normalise(region.phrase)
            graph = drawn_graph(region.objects, region.relationships, _field)
            graph = without_unmentioned(graph, text) if mentioned_only else graph
            if graph:
                yield Example(text, in_text_order(graph.statements(), text))


def without_unmentioned(graph: SceneGraph, text: str) -> SceneGraph:
    """Return the tuples of which `text` has every word, in any form.

    >>> graph = SceneGraph.read("cat, black; cat, has, tail; cat, on, bed")
    >>> str(without_unmentioned(graph, "the cats' tails"))
    'cat, has, tail'
    """
    wording = Wording(text)
    facts: list[Tuple] = [*graph.attributes, *graph.relations, *((n,) for n in graph.objects)]
    return SceneGraph.of(f for f in facts if all(wording.has(_UNSAID.sub("", x)) for x in f))


def shared_images(image_data: Path, coco: Path) -> set[int]:
    """Return the ids of the Visual Genome images that a COCO annotation file also has."""
    wanted = {image.id for file in read_shaped(coco, _Coco) for image in file.images}
    found = {i.image_id for i in read_shaped(image_data, _ImageData) if i.coco_id in wanted}
    if not found:
        raise SourceError(f"No image in {image_data} has a coco_id that is in {coco}.")
    return found


def _field(text: str) -> str:
    return normalise(re.sub("[,;]", " ", text))


def _read_attributes(folder: Path) -> dict[int, list[str]]:
    for path in (folder / "attributes.json", folder / "scene_graphs.json"):
        if path.is_file():
            images = (shaped(record, _Attributed, place) for place, record in read_records(path))
            drawn = (each for image in images for each in (*image.attributes, *image.objects))
            return {each.object_id: each.attributes for each in drawn if each.attributes}
    raise SourceError(
        f"Region graphs have no attributes: put attributes.json or scene_graphs.json in {folder}."
    )
