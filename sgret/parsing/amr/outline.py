"""The notation in which sgret's own models write AMR.

It is depth first, with no variables and no brackets to balance: a role has as many colons as
its value is deep. `* man` refers again to the node whose concept is `man`.
"""

from collections.abc import Iterator

from sgret.parsing.amr.builder import Builder, quoted, symbol
from sgret.parsing.amr.tree import Again, Node


def write(top: Node) -> str:
    """Return a tree in lower case, without `:wiki` and quotes.

    >>> from sgret.parsing.amr.tree import from_penman
    >>> write(from_penman("(w / wash-01 :ARG0 (c / cat :quant 2) :ARG1 c)"))
    'wash-01 :ARG0 cat ::quant 2 :ARG1 * cat'
    """
    return " ".join(_words(top, 0))


def _words(node: Node, depth: int) -> Iterator[str]:
    yield _plain(node.concept)
    for role, value in node.edges:
        if role != ":wiki":
            yield ":" * depth + role
            if isinstance(value, Node):
                yield from _words(value, depth + 1)
            else:
                yield f"* {_plain(value.node.concept)}" if type(value) is Again else _plain(value)


def _plain(atom: object) -> str:
    return symbol(str(atom).lower().replace(" ", "-")) or "thing"


def read(notation: str) -> Node | None:
    """Return the tree, mended where need be; None if it has no concept.

    A role that is too deep joins the last node. Roles without a value and words without a role
    are left out. A `*` that names no other node becomes a node of its own.

    >>> write(read("wear-01 :ARG0 man ::::mod old hat :ARG1 * hat :mod"))
    'wear-01 :ARG0 man ::mod old :ARG1 hat'
    """
    tree = Builder()
    role, starred = "", False
    for token in notation.split():
        if token.startswith(":"):
            name = token.lstrip(":")
            role, starred = f":{name}", False
            del tree.path[len(token) - len(name) :]
        elif token == "*":
            starred = True
        else:
            if starred and tree.nodes:
                tree.again(role, symbol(token))
            elif tree.is_constant(role, token):
                tree.constant(role, symbol(token))
            elif role.startswith(":op") and tree.path and tree.path[-1].concept == "name":
                tree.constant(role, quoted(token))
            else:
                tree.node(role, token)
            role, starred = "", False

    def resolve(concept: str, parent: Node) -> Node | Again:
        named = (Again(n) for n in tree.nodes if n.concept == concept and n is not parent)
        return next(named, Node(concept))

    return tree.finish(resolve)
