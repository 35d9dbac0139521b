"""Parsing quality on FACTUAL, whose graphs were written by people (Li et al. 2023)."""

import csv
import io
import re
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sgret.benchmarks.data import data_file
from sgret.errors import SourceError
from sgret.index.files import read_text
from sgret.options import Split
from sgret.parsing.graph import SceneGraph, f_score, read_fields
from sgret.parsing.parser import Parser


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    graph: SceneGraph


def read_graph(notation: str) -> SceneGraph:
    """Read FACTUAL's notation.

    >>> str(read_graph("( cat , is , grey ) , ( cat , v:lie on , rug )"))
    'cat, grey; cat, lie on, rug'
    """
    facts = read_fields(";".join(re.findall(r"\(([^()]*)\)", re.sub(r"\bp?v:", "", notation))))
    return SceneGraph.of((f[0], f[2]) if len(f) == 3 and f[1] == "is" else f for f in facts)


def read_examples(split: str) -> list[Example]:
    """Return the descriptions and graphs of `train`, `dev` or `test`."""
    path = data_file(f"factual/{split}.csv")
    rows = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
    if missing := {"caption", "scene_graph"} - set(rows.fieldnames or ()):
        raise SourceError(f"{path} lacks the column {min(missing)}.")
    examples = [Example(r["caption"], read_graph(r["scene_graph"])) for r in rows]
    if not (examples := [example for example in examples if example.text.strip()]):
        raise SourceError(f"{path} has no descriptions.")
    return examples


def parsing_quality(parser: Parser, split: Split) -> dict[str, Any]:
    """Return the mean exact tuple F-score, and the shares of equal graphs and of failures."""
    examples = read_examples(split)
    parses = parser.parse_all(example.text for example in examples)
    pairs = [
        (set(parse.graph.tuples()), set(example.graph.tuples()))
        for parse, example in zip(parses, examples, strict=True)
    ]
    result = {
        "tuple_f": fmean(f_score(found, wanted) for found, wanted in pairs),
        "graph_match": fmean(found == wanted for found, wanted in pairs),
        "failed": fmean(not found for found, _ in pairs),
    }
    about = {"suite": "parsing", "dataset": "factual", "split": split}
    return about | {"descriptions": len(examples), "results": {"sgret": result}}
