"""An AMR as a tree of nodes, to and from PENMAN."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import penman

from sgret.errors import InputError

_ALIGNMENT = re.compile(r"~([a-z]\.?)?[\d,]+$")
_STRINGS_AND_COMMENTS = re.compile(r'"(?:[^"\\]|\\.)*"|(?<!\S)#.*')


@dataclass(eq=False, slots=True)
class Node:
    """A concept and its roles. A role's value is a child, a re-entrancy or a constant."""

    concept: str
    edges: list[tuple[str, "Node | Again | str"]] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and those below it, depth first."""
        yield self
        for _, value in self.edges:
            if isinstance(value, Node):
                yield from value.walk()


@dataclass(frozen=True, slots=True)
class Again:
    """A re-entrancy: a node that stands elsewhere in the tree."""

    node: Node


def from_penman(text: str) -> Node:
    """Return the top of a PENMAN graph, laid out as written, without alignments."""
    try:
        tree = penman.parse(text)
    except (penman.DecodeError, RecursionError) as error:
        raise InputError(f"Not a PENMAN graph: {getattr(error, 'message', 'too deep')}.") from None
    # The PENMAN reader stops at the bracket that closes the top, whatever follows.
    nodes = {variable: Node("") for variable, _ in tree.nodes()}
    if _STRINGS_AND_COMMENTS.sub("", text).count(")") != len(nodes):
        raise InputError(
            "Not a PENMAN graph: a bracket is spare, or a node lacks its own variable."
        )
    for variable, edges in tree.nodes():
        node = nodes[variable]
        for marked, value in edges:
            role = _ALIGNMENT.sub("", marked)
            if isinstance(value, tuple):
                node.edges.append((role, nodes[value[0]]))
            elif value is not None:
                atom = _ALIGNMENT.sub("", value)
                if role == "/":
                    node.concept = atom
                else:
                    node.edges.append((role, Again(nodes[atom]) if atom in nodes else atom))
    return nodes[tree.node[0]]


def to_penman(top: Node) -> str:
    """Return one line of PENMAN, with variables named after their concepts."""
    nodes = list(top.walk())
    # Readers take a concept or constant that is spelt like a variable for that variable.
    atoms = {n.concept for n in nodes} | {v for n in nodes for _, v in n.edges if type(v) is str}
    taken: Counter[str] = Counter()

    def name(concept: str) -> str:
        letter = concept[0] if "a" <= concept[:1] <= "z" else "x"
        taken[letter] += 1
        variable = letter + (str(taken[letter]) if taken[letter] > 1 else "")
        return name(concept) if variable in atoms else variable

    variables = {node: name(node.concept) for node in nodes}

    def written(value: Node | Again | str) -> Any:
        if isinstance(value, Node):
            edges = [(role, written(target)) for role, target in dict.fromkeys(value.edges)]
            return variables[value], [("/", value.concept), *edges] if value.concept else edges
        return variables[value.node] if isinstance(value, Again) else value

    return str(penman.format(penman.Tree(written(top)), indent=None))


def join(amrs: Sequence[str]) -> str | None:
    """Return one AMR for several sentences, under a `multi-sentence` node; None for none.

    >>> join(["(d / dog)", "(d / door)"])
    '(m / multi-sentence :snt1 (d / dog) :snt2 (d2 / door))'
    """
    if len(amrs) < 2:
        return next(iter(amrs), None)
    parts = enumerate(map(from_penman, amrs), 1)
    return to_penman(Node("multi-sentence", [(f":snt{number}", top) for number, top in parts]))


def indent(amr: str) -> str:
    """Return the AMR with one role a line."""
    return str(penman.format(penman.parse(amr), indent=4))
