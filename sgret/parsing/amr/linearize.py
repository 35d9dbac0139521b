"""The paper's three linearizations of an AMR, and sgret's outline."""

import re
from collections import deque
from collections.abc import Iterator

from sgret.options import Linearization
from sgret.parsing.amr import outline
from sgret.parsing.amr.tree import Again, Node, from_penman

_Edge = tuple[str, Node | Again | str]


def linearize(amr: str, order: Linearization = "dfs") -> str:
    """Return a PENMAN graph as the second stage reads it.

    Variables are numbered depth first in every order, and a re-entrancy is its bare variable.

    >>> amr = "(s / stand-01 :ARG1 (r / retriever :mod (g / gold)) :ARG2 (s2 / snow))"
    >>> linearize(amr, "dfs")
    '(z0/stand-01 :ARG1 (z1/retriever :mod (z2/gold)) :ARG2 (z3/snow))'
    >>> linearize(amr, "bfs")
    '(z0/stand-01) :ARG1 (z1/retriever) :ARG2 (z3/snow) :mod (z2/gold)'
    >>> linearize(amr, "inorder")
    ':mod (z2/gold) :ARG1 (z1/retriever) (z0/stand-01) :ARG2 (z3/snow)'
    """
    top = from_penman(amr)
    if order == "outline":
        return outline.write(top)
    variables = {node: f"z{number}" for number, node in enumerate(top.walk())}

    def written(role: str, value: Node | Again | str) -> str:
        if isinstance(value, Node):
            head = f"{variables[value]}/{value.concept}" if value.concept else variables[value]
            below = [written(*edge) for edge in value.edges] if order == "dfs" else []
            text = f"({' '.join([head, *below])})"
        elif isinstance(value, Again):
            text = variables[value.node]
        else:
            text = f'"{value}"' if re.fullmatch(r"z\d+", value) else value
        return f"{role} {text}" if role else text

    if order == "dfs":
        return written("", top)
    edges = (_breadth_first if order == "bfs" else _in_order)(("", top))
    return " ".join(written(*edge) for edge in edges)


def _below(edge: _Edge) -> list[_Edge]:
    return edge[1].edges if isinstance(edge[1], Node) else []


def _breadth_first(start: _Edge) -> Iterator[_Edge]:
    waiting = deque([start])
    while waiting:
        yield (edge := waiting.popleft())
        waiting.extend(_below(edge))


def _in_order(edge: _Edge) -> Iterator[_Edge]:
    for first in _below(edge)[:1]:
        yield from _in_order(first)
    yield edge
    for other in _below(edge)[1:]:
        yield from _in_order(other)
