"""From the model's variable-free AMR notation to valid PENMAN."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import penman

_TOKEN = re.compile(r"[()*]|[^\s()*]+")
_ROLE = re.compile(r":[A-Za-z][A-Za-z0-9-]*")
_NUMBER = re.compile(r"[+-]|[+-]?\d+(\.\d+)?")
_MAX_DEPTH = 40


@dataclass(eq=False, slots=True)
class _Node:
    concept: str
    edges: list[tuple[str, "_Node | _Reference | str"]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Reference:
    concept: str


def to_penman(notation: str) -> str | None:
    """Return the AMR in PENMAN, mended where need be; None if it has no concept.

    Open brackets are closed. Surplus brackets, roles without a value and words without a role
    are left out. A `*` that names no other node becomes a node of its own.

    >>> to_penman("wear-01 :ARG0 ( man :mod old :ARG1 hat :polarity - :mod")
    '(w / wear-01 :ARG0 (m / man :mod (o / old) :ARG1 (h / hat) :polarity -))'
    >>> to_penman("bench :location-of ( pigeon :location * bench ) )")
    '(b / bench :location-of (p / pigeon :location b))'
    """
    nodes = _read(notation)
    if not nodes:
        return None
    taken: Counter[str] = Counter()

    def name(concept: str) -> str:
        letter = concept[0] if "a" <= concept[0] <= "z" else "x"
        taken[letter] += 1
        variable = letter + (str(taken[letter]) if taken[letter] > 1 else "")
        # Readers take a concept that is spelt like a variable for that variable.
        return name(concept) if variable in concepts else variable

    concepts = set(_TOKEN.findall(notation))
    variables = {node: name(node.concept) for node in nodes}

    def branch(node: _Node) -> tuple[str, list[Any]]:
        edges: list[tuple[str, Any]] = [("/", node.concept)]
        for role, target in node.edges:
            value: Any = target
            if isinstance(target, _Node):
                value = branch(target)
            elif isinstance(target, _Reference):
                named = (n for n in nodes if n.concept == target.concept and n is not node)
                other = next(named, None)
                value = variables[other] if other else (name("x"), [("/", target.concept)])
            if (role, value) not in edges:
                edges.append((role, value))
        return variables[node], edges

    return str(penman.format(penman.Tree(branch(nodes[0])), indent=None))


def _read(notation: str) -> list[_Node]:
    """Return the nodes in the order in which they appear, the top first."""
    nodes: list[_Node] = []
    path: list[_Node] = []
    role, opened, starred = "", False, False
    for token in _TOKEN.findall(notation):
        if token == "(":
            opened = True
        elif token == "*":
            starred = True
        elif token == ")":
            if len(path) > 1 and not opened:
                path.pop()
            role, opened, starred = "", False, False
        elif token.startswith(":"):
            role = token if _ROLE.fullmatch(token) and token != ":instance" else ""
        elif word := re.sub(r"[^A-Za-z0-9.+'-]", "", token):
            node = _Node(word)
            if not nodes:
                nodes.append(node)
                path.append(node)
            elif role and starred:
                path[-1].edges.append((role, _Reference(word)))
            elif role and not opened and (constant := _constant(word, role, path[-1])):
                path[-1].edges.append((role, constant))
            elif role:
                path[-1].edges.append((role, node))
                nodes.append(node)
                if opened and len(path) < _MAX_DEPTH:
                    path.append(node)
            role, opened, starred = "", False, False
    return nodes


def _constant(word: str, role: str, parent: _Node) -> str | None:
    if role.endswith("-of"):
        return None
    if _NUMBER.fullmatch(word) or role == ":mode":
        return word
    return f'"{word}"' if parent.concept == "name" and role.startswith(":op") else None


def join(amrs: Sequence[str]) -> str | None:
    """Return one AMR for several sentences, under a `multi-sentence` node; None for none.

    >>> join(["(d / dog)", "(d / door)"])
    '(m / multi-sentence :snt1 (s1d / dog) :snt2 (s2d / door))'
    """
    if len(amrs) < 2:
        return next(iter(amrs), None)
    edges: list[tuple[str, Any]] = [("/", "multi-sentence")]
    for number, amr in enumerate(amrs, 1):
        tree = penman.parse(amr)
        tree.reset_variables(f"s{number}{{prefix}}{{j}}")
        edges.append((f":snt{number}", tree.node))
    return str(penman.format(penman.Tree(("m", edges)), indent=None))


def indent(amr: str) -> str:
    """Return the AMR with one role a line."""
    return str(penman.format(penman.parse(amr), indent=4))
