"""What each kind of model is given, in training and in use, and how its output is read."""

from sgret.parsing.amr import bracketed, outline
from sgret.parsing.amr.linearize import linearize
from sgret.parsing.amr.tree import to_penman
from sgret.parsing.card import Card
from sgret.parsing.graph import SceneGraph

BAR = "|"  # A joint model writes the AMR, this bar, and then the graph.


def amr_prompt(card: Card, text: str) -> str:
    """Return the input from which a model writes an AMR."""
    if card.kind is None:
        return f"amr: {text}"
    return text if card.kind == "amrlib" else f" {text}"


def graph_prompt(card: Card, text: str, amr: str | None) -> str:
    """Return the input from which a model writes a graph and nothing else.

    >>> graph_prompt(Card("graph", "both", "dfs"), "dogs", "(d / dog)")
    'graph: (z0/dog) | dogs'
    """
    if card.kind == "factual":
        return f"Generate Scene Graph: {text}"
    if not card.needs_first_stage:
        return f"graph: {text}"
    linear = linearize(amr, card.linearization) if amr else ""
    return f"graph: {linear}" if card.reads == "amr" else f"graph: {linear} {BAR} {text}"


def joint_prefix(amr: str) -> str:
    """Return what a joint model writes before the graph."""
    return f"{linearize(amr, 'outline')} {BAR}"


def read_amr(card: Card, output: str) -> str | None:
    """Return the AMR of a model's output in PENMAN; None if it has none."""
    top = bracketed.read(output) if card.kind else outline.read(output.partition(BAR)[0])
    return to_penman(top) if top else None


def read_graph(card: Card, output: str) -> SceneGraph:
    """Return the graph of a model's output, without its malformed facts."""
    if card.kind == "factual":
        return SceneGraph.read_factual(output)
    return SceneGraph.read(output.rpartition(BAR)[2])
