"""What an AMR has and a scene graph drops: negated concepts and quantities."""

import re
from dataclasses import dataclass, field
from typing import Any

import penman


@dataclass(slots=True)
class AmrNotes:
    negated: set[str] = field(default_factory=set)
    quantities: dict[str, str] = field(default_factory=dict)


def read_notes(amr: str | None) -> AmrNotes:
    """Collect `:polarity` and numeric `:quant`, by concept without its sense number.

    >>> read_notes("(d / dog :quant 2 :ARG0-of (b / bark-01 :polarity -))")
    AmrNotes(negated={'bark'}, quantities={'dog': '2'})
    """
    notes = AmrNotes()
    nodes: list[Any] = [penman.parse(amr).node] if re.search(":polarity|:quant", amr or "") else []
    while nodes:
        (_, concept), *edges = nodes.pop()[1]
        name = re.sub(r"-\d+$", "", concept)
        for role, value in edges:
            if isinstance(value, tuple):
                nodes.append(value)
            elif role == ":polarity":
                notes.negated.add(name)
            elif role == ":quant":
                notes.quantities[name] = value
    return notes
