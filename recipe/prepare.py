"""Write the shipped parser's training files: `python recipe/prepare.py OUT`.

It joins this folder's labels to the captions in $SGRET_DATA, and takes from the open AMRs those
that are not from SICK. No text that a benchmark uses is kept.
"""

import csv
import gzip
import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import penman

from sgret.benchmarks import constructions, datasets, factual, pairs
from sgret.benchmarks.data import data_file
from sgret.parsing.graph import read_fields
from sgret.parsing.text import normalise
from sgret.parsing.training.corpora import read_examples, write_examples
from sgret.parsing.training.examples import Example

_CAPTION_SETS = ("coco", "flickr30k", "visual-genome")
_LONGEST_AMR_SENTENCE = 20  # Words. The longer ones are prose, and costly to learn from.


def key(caption: str) -> str:
    """Return the name under which a normalised caption's labels are kept."""
    return hashlib.sha256(caption.encode()).hexdigest()[:12]


def rows(path: Path) -> list[list[str]]:
    """Return the rows of a gzipped table."""
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE, quotechar=None))


def open_amrs() -> list[Example]:
    """Return the short open AMRs, without SICK and the CheckList, which is made from it."""
    path = data_file("amr/open.amr")
    notes = [tree.metadata for tree in penman.iterparse(path.read_text(encoding="utf-8"))]
    sick = {normalise(n["snt"]) for n in notes if n["id"].startswith(("sick", "checklist"))}
    short = (e for e in read_examples(path) if len(e.text.split()) <= _LONGEST_AMR_SENTENCE)
    return [example for example in short if example.text not in sick]


def benchmark_texts() -> set[str]:
    """Return the normalised texts of the dev and test sets."""
    texts = []
    for split in ("dev", "test"):
        images = [i for name in _CAPTION_SETS for i in datasets.read_images(name, split)]
        for pair in pairs.minimal_pairs(split) + pairs.sugarcrepe(split):
            images += [pair.better, pair.worse]
            texts.append(pair.query)
        texts += [description.text for image in images for description in image.descriptions]
        texts += [e.text for e in (*factual.read_split(split), *constructions.cases(split))]
    return set(map(normalise, texts))


def prepare(out: Path) -> None:
    """Write the tables that `recipe/run` trains on."""
    captions = [normalise(row[0]) for row in rows(data_file("training/captions.tsv.gz"))]
    by_key = {key(caption): caption for caption in captions}
    tables: dict[str, list[Example]] = {"open-amr": open_amrs()}
    for name in ("caption-labels", "sentences"):
        for part, text, graph, amr in rows(Path(__file__).with_name(f"{name}.tsv.gz"))[1:]:
            if found := text if name == "sentences" else by_key.pop(text, None):
                example = Example(found, tuple(read_fields(graph)), amr or None)
                tables.setdefault(f"labelled-{part}", []).append(example)
    labelled = tables["labelled-first"] + tables["labelled-second"]
    tables["labelled-amr"] = [example for example in labelled if example.amr]
    hard = dict(rows(Path(__file__).with_name("hard-amrs.tsv.gz")))
    graphs = (e for e in factual.read_split("train") + labelled if key(e.text) in hard)
    tables["hard"] = [replace(example, amr=hard[key(example.text)]) for example in graphs]
    tables["captions"] = list(map(Example, by_key.values()))
    out.mkdir(parents=True, exist_ok=True)
    held_out = benchmark_texts()
    for name, examples in tables.items():
        write_examples(out / f"{name}.tsv", (e for e in examples if e.text not in held_out))


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
