"""Queries that are given as graphs."""

import re

from sgret.errors import InputError
from sgret.parsing.graph import SceneGraph, read_fields, well_formed
from sgret.parsing.text import MAX_QUERY_CHARACTERS, check, fold


def read_graph_query(text: str) -> SceneGraph:
    """Read a query in graph notation, where brackets may stand in for semicolons.

    >>> str(read_graph_query("(Man, ride, horse), (horse, is, brown)"))
    'horse, brown; man, ride, horse'
    """
    check(text, "query", MAX_QUERY_CHARACTERS)
    facts = read_fields(re.sub(r"\)\s*,?|[(\n]", ";", text))
    for fields in facts or [(text,)]:
        if not well_formed(fields) or re.search("[{}]", fields[0]):
            raise InputError(
                f"Cannot read {', '.join(fields)!r} as a fact. Write `object`, "
                "`object, attribute` or `subject, relation, object`, with `;` between facts."
            )
    return folded(SceneGraph.of(facts))


def folded(graph: SceneGraph) -> SceneGraph:
    """Return a user's graph in the parser's form: lower case, and no `is` before an attribute."""
    check(str(graph), "query", MAX_QUERY_CHARACTERS)
    facts = [tuple(map(fold, fields)) for fields in graph.statements()]
    if not all(map(well_formed, facts)):
        raise InputError(f"The graph {str(graph)!r} has an empty field.")
    return SceneGraph.of(f[::2] if f[1:2] in (("is",), ("are",)) else f for f in facts)
