"""The bracketed notations in which outside parsers write AMR."""

import re

from sgret.parsing.amr.builder import Builder, quoted, symbol
from sgret.parsing.amr.tree import Again, Node

_TOKEN = re.compile(r'<lit>.*?</lit>|"[^"]*"|<pointer:\d+>|<[^<>\s]*>|[()]|[^\s()<"]+')


def read(notation: str) -> Node | None:
    """Return the tree that SPRING, AMRBART or amrlib wrote; None if it has no concept.

    SPRING and AMRBART name a node by a pointer, and amrlib by its concept. Open brackets are
    closed, misplaced tokens are left out, and loose parts are joined under `and`.

    >>> from sgret.parsing.amr.tree import to_penman
    >>> to_penman(read("( <pointer:0> wash-01 :ARG0 ( <pointer:1> cat ) :ARG1 <pointer:1> )"))
    '(w / wash-01 :ARG0 (c / cat) :ARG1 c)'
    >>> to_penman(read("( chase-01 :ARG0 ( dog_0 ) :ARG1 ( dog_1 :poss dog_0"))
    '(c / chase-01 :ARG0 (d / dog) :ARG1 (d2 / dog :poss d))'
    """
    tree = Builder()
    top = tree.node("", "and")
    assert top
    named: dict[str, Node] = {}
    depths: list[int] = []  # The path's length at each open bracket.
    role, opened, pointer = "", False, ""
    for token in _TOKEN.findall(notation.replace(" : ", " :")):  # A rare role comes in two parts.
        if token == "(":
            depths.append(len(tree.path))
            opened = True
        elif token.startswith("<pointer:") and opened:
            pointer = token
        elif token.startswith(":") and not opened:
            role = token
        elif not token.startswith("<") or token.startswith(("<lit>", "<pointer:")):
            if token == ")":
                del tree.path[depths.pop() if depths else 1 :]
            elif opened:
                role = role if len(tree.path) > 1 else f":op{len(top.edges) + 1}"
                if node := tree.node(role, re.sub(r"_\d+$|</?lit>", "", token)):
                    named.setdefault(pointer or token, node)
            elif len(tree.path) > 1:
                _add_leaf(tree, role, token)
            role, opened, pointer = "", False, ""

    def resolve(name: str, parent: Node) -> Node | Again | None:
        if name in named:
            return Again(named[name])
        return Node(symbol(name)) if symbol(name) and not name.startswith("<") else None

    tree.finish(resolve)
    return top if len(top.edges) > 1 else next(iter(tree.nodes[1:]), None)


def _add_leaf(tree: Builder, role: str, token: str) -> None:
    if token.startswith(("<lit>", '"')):
        tree.constant(role, quoted(re.sub("</?lit>", "", token)))
    elif tree.is_constant(role, token) and not token.startswith("<"):
        tree.constant(role, symbol(token))
    else:
        tree.again(role, token)
