"""Scene graphs as people drew them on pictures: objects with ids, and relations between ids."""

from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct

from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.text import fold


class DrawnObject(Struct):
    names: list[str] = []
    name: str = ""
    object_id: int = -1
    attributes: list[str] | None = None


class DrawnRelation(Struct):
    subject_id: int
    predicate: str
    object_id: int


def drawn_graph(
    objects: Iterable[DrawnObject],
    relations: Iterable[DrawnRelation],
    clean: Callable[[str], str] = fold,
) -> SceneGraph:
    """Return the graph, with each object under its first name. A second of a name is marked."""
    seen: Counter[str] = Counter()
    names: dict[int, str] = {}
    facts: list[Tuple] = []
    for drawn in objects:
        plain = clean(next(iter(drawn.names), drawn.name))
        if drawn.object_id not in names:
            names[drawn.object_id] = f"{plain}:{seen[plain]}" if plain and seen[plain] else plain
            seen[plain] += 1
        facts += [(names[drawn.object_id], clean(each)) for each in drawn.attributes or ()]
    facts += [
        (names.get(r.subject_id, ""), clean(r.predicate), names.get(r.object_id, ""))
        for r in relations
    ]
    return SceneGraph.of(filter(all, [*((name,) for name in names.values()), *facts]))
