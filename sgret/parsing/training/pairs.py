"""From examples to the inputs and outputs that a model is trained on."""

from typing import NamedTuple

from sgret.parsing import prompts
from sgret.parsing.amr.linearize import linearize
from sgret.parsing.card import Card
from sgret.parsing.graph import write_fields
from sgret.parsing.training.examples import Example


class Pair(NamedTuple):
    source: str
    target: str
    ends: bool = True  # False where the target is only the start of what the model should write.
    given: str = ""  # A start of the target that the model reads, but does not learn to write.


def pairs_of(example: Example, card: Card) -> list[Pair]:
    """Return the pair that an example teaches, then any that does without its AMR.

    >>> pairs_of(Example("dogs", (("dogs",),), "(d / dog)"), Card("joint"))[0]
    Pair(source='amr: dogs', target='dog | dogs', ends=True, given='')
    """
    text, amr, graph = example.text, example.amr, write_fields(example.facts)
    found = []
    if amr and card.task == "amr":
        found.append(Pair(prompts.amr_prompt(card, text), linearize(amr, "outline")))
    elif amr and card.task == "joint":
        target = f"{prompts.joint_prefix(amr)} {graph}".strip()
        found.append(Pair(prompts.amr_prompt(card, text), target, ends=bool(graph)))
    elif amr and graph and card.needs_first_stage:
        found.append(Pair(prompts.graph_prompt(card, text, amr), graph))
    if graph and card.task != "amr" and card.reads != "amr":
        found.append(Pair(prompts.graph_prompt(card, text, None), graph))
    return found
