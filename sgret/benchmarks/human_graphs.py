"""The scene graphs that people drew for Visual Genome and the Schuster sets."""

from pathlib import Path

from msgspec import Struct

from sgret.index.sources.json_records import Regions
from sgret.json_files import read_shaped
from sgret.parsing.drawn_graphs import DrawnObject, DrawnRelation, drawn_graph
from sgret.parsing.graph import SceneGraph


class _GenomeGraph(Struct):
    image_id: int
    objects: list[DrawnObject]
    relationships: list[DrawnRelation]


class _SchusterAttribute(Struct):
    subject: int
    attribute: str = ""
    object: str = ""


class _SchusterRelation(Struct):
    subject: int
    object: int
    predicate: str = ""
    relationship: str = ""


class _SchusterGraph(Regions):
    objects: tuple[DrawnObject, ...] = ()
    attributes: tuple[_SchusterAttribute, ...] = ()
    relationships: tuple[_SchusterRelation, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        used = [a.subject for a in self.attributes]
        used += [end for r in self.relationships for end in (r.subject, r.object)]
        if wrong := [number for number in used if not 0 <= number < len(self.objects)]:
            raise ValueError(f"Image {self.name} has no object {wrong[0]}")


def genome_graphs(path: Path) -> dict[str, SceneGraph]:
    """Read `scene_graphs.json`, by image name."""
    images = read_shaped(path, _GenomeGraph)
    return {str(i.image_id): drawn_graph(i.objects, i.relationships) for i in images}


def schuster_graphs(path: Path) -> dict[str, SceneGraph]:
    """Read the graphs of a Schuster file, by image name."""
    graphs = {}
    for image in read_shaped(path, _SchusterGraph):
        for number, drawn in enumerate(image.objects):
            drawn.object_id = number
            drawn.attributes = [
                a.attribute or a.object for a in image.attributes if a.subject == number
            ]
        relations = (
            DrawnRelation(r.subject, r.predicate or r.relationship, r.object)
            for r in image.relationships
        )
        graphs[image.name] = drawn_graph(image.objects, relations)
    return graphs
