"""Every parser on one set of descriptions with graphs, and on the paper's retrieval task."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sgret.benchmarks.cache import open_cache
from sgret.benchmarks.collection import Collection
from sgret.benchmarks.data import has_data
from sgret.benchmarks.datasets import Task, load_task
from sgret.benchmarks.dependency import DependencyParser
from sgret.benchmarks.factual import read_split, spice
from sgret.benchmarks.metrics import Ranks, Values, interval
from sgret.errors import SourceError
from sgret.extras import MissingExtraError
from sgret.index.encoder import Encoder
from sgret.options import Split
from sgret.parsing.graph import SceneGraph, graph_f_score
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.parser import Parser
from sgret.parsing.training.corpora import read_examples
from sgret.parsing.training.examples import Example
from sgret.progress import Progress, silent
from sgret.retrieval.paper import paper_scores

Report = dict[str, Any]


def line_up(folders: Sequence[Path], *, use_amr: bool) -> tuple[dict[str, Parser], dict[str, str]]:
    """Return the shipped parser, those in `folders` and the baseline, or why it cannot run."""
    parsers = {"sgret": Parser(use_amr=use_amr)}
    for folder in folders:
        name = f"./{folder}" if str(folder) in ("sgret", "dependency") else str(folder)
        parsers[name] = Parser(folder, use_amr=use_amr)
    try:
        return parsers | {"dependency": DependencyParser()}, {}
    except MissingExtraError as error:
        return parsers, {"dependency": str(error)}


def compare(
    parsers: Mapping[str, Parser],
    split: Split,
    graphs: Path | None,
    encoder: Path | None,
    progress: Progress,
) -> Report:
    """Score the parsers on the file `graphs`, or else on FACTUAL and on retrieval."""
    examples = read_examples(graphs) if graphs else read_split(split)
    about = {"suite": "parsing", "dataset": str(graphs or "factual"), "split": split}
    report = about | compare_graphs(parsers, examples, progress)
    if not graphs and (task := _paper_task(split)):
        report["retrieval"] = _compare_retrieval(parsers, task, encoder, progress)
    elif not graphs:
        report["skipped"] = {"retrieval": "$SGRET_DATA has no Schuster or Visual Genome graphs."}
    return report


def compare_graphs(
    parsers: Mapping[str, Parser], examples: Sequence[Example], progress: Progress = silent
) -> Report:
    """Return each parser's mean scores against the examples' graphs, and its rate.

    `tuple_f` and `graph_match` compare exact words, and `spice` lemmas and synonyms.
    """
    if not (examples := [example for example in examples if example.facts]):
        raise SourceError("None of the descriptions has a scene graph to compare with.")
    wanted = [SceneGraph.of(example.facts) for example in examples]
    values, rates = {}, {}
    for name, parser in parsers.items():
        start = time.perf_counter()
        found = [parse.graph for parse in parser.parse_all((e.text for e in examples), progress)]
        rates[name] = len(examples) / (time.perf_counter() - start)
        exact = np.array(list(map(graph_f_score, found, wanted)))
        values[name] = {
            "tuple_f": exact,
            "spice": np.array(list(map(spice, found, wanted))),
            "graph_match": 1.0 * (exact == 1),
            "failed": np.array([float(not graph) for graph in found]),
        }
    report = _summary(values, np.arange(len(examples)))
    for name, rate in rates.items():
        report["results"][name]["per_second"] = rate
    return {"descriptions": len(examples)} | report


def _paper_task(split: Split) -> Task | None:
    """Return the paper's retrieval task, or its stand-in; None without human graphs."""
    if has_data(f"schuster/{split}.json"):
        return load_task("schuster", split, "paper")
    if has_data("visual-genome/scene_graphs.json"):
        return load_task("visual-genome", split, "paper")
    return None


def _compare_retrieval(
    parsers: Mapping[str, Parser], task: Task, encoder: Path | None, progress: Progress
) -> Report:
    """Return how well each parser's graphs find the human graphs, by the paper's score."""
    with open_cache(Parser(), Encoder(encoder), progress) as memo:
        collection = Collection(task.images, memo, task.graphs)
        catalog = collection.catalog
    texts, right = collection.asked(task.questions)
    ranks = {}
    for name, parser in parsers.items():
        asked = (lemma_tuples(parse.graph) for parse in parser.parse_all(texts, progress))
        ranks[name] = Ranks.of(np.array([paper_scores(each, catalog) for each in asked]), right)
    report = _summary({name: each.per_query() for name, each in ranks.items()}, np.array(right))
    report["results"] = {name: each.summary() for name, each in ranks.items()}
    return {
        "dataset": task.dataset,
        "images": len(collection.names),
        "queries": len(texts),
    } | report


def _summary(values: Mapping[str, Mapping[str, Values]], groups: Any) -> Report:
    """Return means, their intervals, and the intervals of their differences from the first's."""
    first = next(iter(values.values()))
    report: Report = {"results": {}, "intervals": {}, "gains": {}}
    for name, metrics in values.items():
        report["results"][name] = {m: float(each.mean()) for m, each in metrics.items()}
        report["intervals"][name] = {m: interval(each, groups) for m, each in metrics.items()}
        report["gains"][name] = {m: interval(v - first[m], groups) for m, v in metrics.items()}
    return report
