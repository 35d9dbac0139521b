"""What the ranker takes from an AMR: negated concepts, quantities, and who does what to whom."""

import re
from dataclasses import dataclass, field
from typing import Any

import penman


@dataclass(slots=True)
class AmrNotes:
    negated: set[str] = field(default_factory=set)
    quantities: dict[str, str] = field(default_factory=dict)
    deeds: list[tuple[str, str, str]] = field(default_factory=list)  # (ARG0, frame, ARG1)


def read_notes(amr: str | None) -> AmrNotes:
    """Read an AMR's notes, by concept without its sense number.

    >>> read_notes("(d / dog :quant 2 :ARG0-of (b / bite-01 :polarity - :ARG1 (m / man)))")
    AmrNotes(negated={'bite'}, quantities={'dog': '2'}, deeds=[('dog', 'bite', 'man')])
    """
    notes = AmrNotes()
    if amr and re.search(":polarity|:quant|:ARG0", amr):
        _visit(penman.parse(amr).node, {}, notes)
    return notes


def _visit(node: Any, roles: dict[str, str], notes: AmrNotes) -> str:
    """Note one node, given the role that its parent has in it, and return its concept."""
    (_, concept), *edges = node[1]
    name = re.sub(r"-\d+$", "", concept)
    for role, value in edges:
        if isinstance(value, tuple):
            inverse = {role.removesuffix("-of"): name} if role.endswith("-of") else {}
            roles[role] = _visit(value, inverse, notes)
        elif role == ":polarity":
            notes.negated.add(name)
        elif role == ":quant":
            notes.quantities[name] = value
    if ":ARG0" in roles and ":ARG1" in roles:
        notes.deeds.append((roles[":ARG0"], name, roles[":ARG1"]))
    return name
