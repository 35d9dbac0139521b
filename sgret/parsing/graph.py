"""Scene graphs, their notation and their tuple F-score."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Self

Tuple = tuple[str, ...]


def unmarked(name: str) -> str:
    """Return an object's name without the mark that tells a second one from the first.

    >>> unmarked("dog:1"), unmarked("10:30")
    ('dog', '10:30')
    """
    return re.sub(r"(?<=\D):\d+$", "", name) if ":" in name else name


@dataclass(frozen=True, slots=True)
class SceneGraph:
    """Objects, their attributes and their relations. `dog:1` names a second dog."""

    objects: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()  # (object, attribute)
    relations: tuple[tuple[str, str, str], ...] = ()  # (subject, predicate, object)

    @classmethod
    def of(cls, tuples: Iterable[Tuple]) -> Self:
        """Collect distinct tuples of one to three fields, and every object that they name."""
        distinct = list(dict.fromkeys(tuples))
        return cls(
            tuple(dict.fromkeys(name for fields in distinct for name in fields[::2])),
            tuple((f[0], f[1]) for f in distinct if len(f) == 2),
            tuple((f[0], f[1], f[2]) for f in distinct if len(f) == 3),
        )

    @classmethod
    def read(cls, notation: str) -> Self:
        """Read `dog, brown; dog, on, couch`, leaving out each malformed fact.

        >>> SceneGraph.read("dog, brown; a, b, c, d; cat")
        SceneGraph(objects=('dog', 'cat'), attributes=(('dog', 'brown'),), relations=())
        """
        return cls.of(fields for fields in read_fields(notation) if well_formed(fields))

    @classmethod
    def read_factual(cls, notation: str) -> Self:
        """Read FACTUAL's notation, leaving out each malformed fact.

        >>> str(SceneGraph.read_factual("( cat , is , grey ) , ( cat , v:lie on , rug )"))
        'cat, grey; cat, lie on, rug'
        """
        bracketed = re.findall(r"\(([^()]*)\)", re.sub(r"\bp?v:", "", notation))
        facts = filter(well_formed, read_fields(";".join(bracketed)))
        return cls.of((f[0], f[2]) if len(f) == 3 and f[1] == "is" else f for f in facts)

    def __str__(self) -> str:
        return write_fields(self.statements())

    def __bool__(self) -> bool:
        return bool(self.objects)

    def factual(self) -> str:
        """Return FACTUAL's notation, without its marks for verbs.

        >>> SceneGraph.read("cat, grey; cat, lie on, rug; lamp").factual()
        '( cat , is , grey ) , ( cat , lie on , rug ) , ( lamp )'
        """
        facts = ((f[0], "is", f[1]) if len(f) == 2 else f for f in self.statements())
        return " , ".join(f"( {' , '.join(fields)} )" for fields in facts)

    def statements(self) -> list[Tuple]:
        """Return the attributes, the relations, and the objects that are in neither."""
        facts: list[Tuple] = [*self.attributes, *self.relations]
        named = {name for fields in facts for name in fields[::2]}
        return facts + [(name,) for name in self.objects if name not in named]

    def tuples(self) -> list[Tuple]:
        """Return the distinct facts without instance marks, with each object as a 1-tuple."""
        facts: list[Tuple] = [*((n,) for n in self.objects), *self.attributes, *self.relations]
        return list(dict.fromkeys(tuple(map(unmarked, fields)) for fields in facts))


def read_fields(notation: str) -> list[Tuple]:
    """Split graph notation into facts and fields, whatever their number."""
    facts = (fact for fact in notation.split(";") if fact.strip())
    return [tuple(" ".join(field.split()) for field in fact.split(",")) for fact in facts]


def write_fields(facts: Iterable[Tuple]) -> str:
    """Return facts in graph notation, in their order."""
    return "; ".join(", ".join(fields) for fields in facts)


def well_formed(fields: Tuple) -> bool:
    """Say whether `fields` are an object, an attribute or a relation."""
    return len(fields) <= 3 and all(any(map(str.isalnum, field)) for field in fields)


def f_score(candidate: Set[Tuple], reference: Set[Tuple]) -> float:
    """Return the F1 of equal tuples, each matched once; 0.0 if none match.

    >>> round(f_score({("kite",)}, {("kite",), ("kite", "red")}), 2)
    0.67
    """
    matched = len(candidate & reference)
    return 2 * matched / (len(candidate) + len(reference)) if matched else 0.0


def graph_f_score(candidate: SceneGraph, reference: SceneGraph) -> float:
    """Return the F-score of two graphs' tuples, word for word."""
    return f_score(set(candidate.tuples()), set(reference.tuples()))
