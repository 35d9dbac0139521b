"""Growing a valid AMR from a model's output, whatever that is."""

import re
from collections.abc import Callable

from sgret.parsing.amr.tree import Again, Node

_ROLE = re.compile(r":[A-Za-z][A-Za-z0-9-]*")
_NUMBER = re.compile(r"[+-]|[+-]?\d+(\.\d+)?")
_MAX_DEPTH = 40


class Builder:
    """Keeps the path from the top to the node that takes the next role."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.path: list[Node] = []
        self._unresolved: list[tuple[Node, int, str]] = []

    def node(self, role: str, word: str) -> Node | None:
        """Add a node and step into it. Only the top needs no role."""
        if not (concept := symbol(word)) or (self.nodes and not self._takes(role)):
            return None
        node = Node(concept)
        if self.nodes:
            self.path[-1].edges.append((role, node))
        self.nodes.append(node)
        self.path.append(node)
        return node

    def constant(self, role: str, value: str) -> None:
        """Add a number, a sign, a symbol or a quoted string."""
        if value and self._takes(role) and not role.endswith("-of"):
            self.path[-1].edges.append((role, value))

    def again(self, role: str, name: str) -> None:
        """Add a re-entrancy, to be resolved by `finish`."""
        if name and self._takes(role):
            self._unresolved.append((self.path[-1], len(self.path[-1].edges), name))
            self.path[-1].edges.append((role, ""))

    def is_constant(self, role: str, word: str) -> bool:
        """Say whether a bare word can only be a constant here."""
        plain = bool(_NUMBER.fullmatch(word)) or role == ":mode"
        return plain and bool(self.path) and not role.endswith("-of")

    def finish(self, resolve: Callable[[str, Node], Node | Again | None]) -> Node | None:
        """Return the top. `resolve` gets each re-entrancy's name and parent; None drops it."""
        for parent, place, name in reversed(self._unresolved):
            if value := resolve(name, parent):
                parent.edges[place] = parent.edges[place][0], value
            else:
                del parent.edges[place]
        return next(iter(self.nodes), None)

    def _takes(self, role: str) -> bool:
        usable = bool(_ROLE.fullmatch(role)) and role != ":instance"
        return usable and 0 < len(self.path) < _MAX_DEPTH


def symbol(word: str) -> str:
    """Return `word` without what PENMAN does not allow in a concept."""
    return re.sub(r"[^\w.+'-]", "", word)


def quoted(text: str) -> str:
    """Return a string constant."""
    return '"' + " ".join(re.sub(r'["\\]', "", text).split()) + '"'
