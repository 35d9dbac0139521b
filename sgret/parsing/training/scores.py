"""A parser's scores on labelled examples."""

from collections.abc import Sequence
from statistics import fmean

import penman

from sgret.extras import require
from sgret.parsing.graph import SceneGraph, graph_f_score
from sgret.parsing.parser import Parser
from sgret.parsing.training.examples import Example


def dev_scores(parser: Parser, examples: Sequence[Example]) -> dict[str, float]:
    """Return the mean exact tuple F on the examples with graphs, and Smatch on those with AMRs."""
    parsed = list(zip(parser.parse_all(e.text for e in examples), examples, strict=True))
    scores = {}
    if graphs := [(parse.graph, SceneGraph.of(e.facts)) for parse, e in parsed if e.facts]:
        scores["tuple_f"] = fmean(graph_f_score(a, b) for a, b in graphs)
    amrs = [(parse.amr, e.amr) for parse, e in parsed if e.amr]
    if any(found for found, _ in amrs):
        scores["smatch"] = smatch_score(amrs)
    return scores


def smatch_score(pairs: Sequence[tuple[str | None, str]]) -> float:
    """Return the F1 of matched triples over all pairs of a parse and its reference.

    This is the `smatch` package's hill-climbing score, which varies in its last digit.
    """
    require("bench", "smatch")
    import smatch

    matched = total = 0
    for found, wanted in pairs:
        if found:
            smatch.match_triple_dict.clear()
            best, *sizes = smatch.get_amr_match(found, wanted)
            matched, total = matched + best, total + sum(sizes)
        else:
            total += len(penman.decode(wanted).triples) + 1
    return 2 * matched / total
