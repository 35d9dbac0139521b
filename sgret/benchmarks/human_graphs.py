"""The scene graphs that people drew for Visual Genome and the Schuster sets."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from sgret.index.files import read_shaped
from sgret.index.formats import Regions
from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.text import fold


class _Object(Struct):
    names: list[str] = []
    name: str = ""
    object_id: int = -1
    attributes: list[str] | None = None


class _GenomeRelation(Struct):
    subject_id: int
    predicate: str
    object_id: int


class _GenomeGraph(Struct):
    image_id: int
    objects: list[_Object]
    relationships: list[_GenomeRelation]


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
    objects: tuple[_Object, ...] = ()
    attributes: tuple[_SchusterAttribute, ...] = ()
    relationships: tuple[_SchusterRelation, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        used = [a.subject for a in self.attributes]
        used += [end for r in self.relationships for end in (r.subject, r.object)]
        if wrong := [number for number in used if not 0 <= number < len(self.objects)]:
            raise ValueError(f"Image {self.name} has no object {wrong[0]}")


def _names(objects: Sequence[_Object]) -> list[str]:
    """Return each object's first name, marked where it is the second or later of that name."""
    plain = [fold(next(iter(o.names), o.name)) for o in objects]
    marks = (plain[:place].count(name) for place, name in enumerate(plain))
    return [f"{n}:{mark}" if n and mark else n for n, mark in zip(plain, marks, strict=True)]


def _graph(names: list[str], facts: list[Tuple]) -> SceneGraph:
    return SceneGraph.of(filter(all, [(name,) for name in names] + facts))


def genome_graphs(path: Path) -> dict[str, SceneGraph]:
    """Read `scene_graphs.json`, by image name."""
    graphs = {}
    for image in read_shaped(path, _GenomeGraph):
        names = _names(image.objects)
        by_id = {o.object_id: name for o, name in zip(image.objects, names, strict=True)}
        facts: list[Tuple] = [
            (by_id[o.object_id], fold(a)) for o in image.objects for a in o.attributes or ()
        ]
        facts += [
            (by_id.get(r.subject_id, ""), fold(r.predicate), by_id.get(r.object_id, ""))
            for r in image.relationships
        ]
        graphs[str(image.image_id)] = _graph(names, facts)
    return graphs


def schuster_graphs(path: Path) -> dict[str, SceneGraph]:
    """Read the graphs of a Schuster file, by image name."""
    graphs = {}
    for image in read_shaped(path, _SchusterGraph):
        names = _names(image.objects)
        facts: list[Tuple] = [
            (names[a.subject], fold(a.attribute or a.object)) for a in image.attributes
        ]
        facts += [
            (names[r.subject], fold(r.predicate or r.relationship), names[r.object])
            for r in image.relationships
        ]
        graphs[image.name] = _graph(names, facts)
    return graphs
