"""What can be checked of a parser on captions that have no human graph."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import penman

from sgret.benchmarks.constructions import construction_scores
from sgret.benchmarks.data import data_file, digest, has_data, split_of
from sgret.benchmarks.datasets import COCO, split_images
from sgret.extras import MissingExtraError
from sgret.files import read_text
from sgret.options import Dataset, Split
from sgret.parsing import prompts
from sgret.parsing.amr import outline
from sgret.parsing.coverage import content_nouns, invented, lost
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.words import words
from sgret.parsing.parser import Parser
from sgret.parsing.stages import Stages
from sgret.parsing.text import normalise
from sgret.parsing.training.augment import is_held_out
from sgret.parsing.training.scores import smatch_score
from sgret.progress import Progress

_LONG = 12  # Words.
_SAMPLE, _RARE_NOUNS = 2000, 1000
_SETS: dict[Dataset, str] = {"coco": COCO, "flickr30k": "flickr30k/val.token"}
_TRAINING = ("training/captions.tsv.gz", "factual/train.csv", "amr/open.amr")
_FRAMES = (
    "a {} on a wooden table",
    "a woman holding a small {}",
    "the old {} is next to a fence",
    "two boys look at a {} in a museum",
    "{}",
    "a dog and a {} in the back of a truck",
    "red {} behind the door",
    "a man in a blue jacket stands on a hill and points at a {} near the river",
)


def caption_checks(
    parsers: Mapping[str, Parser], split: Split, progress: Progress
) -> dict[str, Any]:
    """Return each parser's shares, by check. A check that lacks its data is skipped."""
    results: dict[str, dict[str, float]] = {name: {} for name in parsers}
    needed = [*_SETS.values(), "amr/open.amr"]
    skipped = {name: "$SGRET_DATA lacks it." for name in needed if not has_data(name)}
    captions = {name: _captions(name, split) for name, file in _SETS.items() if has_data(file)}
    corrected = _corrected_amrs(split) if has_data("amr/open.amr") else []
    nouns = unseen_nouns(split)
    for name, parser in parsers.items():
        found = results[name]
        for dataset, texts in captions.items():
            long = _sample(text for text in texts if len(text.split()) >= _LONG)
            found |= {f"{dataset}/{k}": v for k, v in faithfulness(parser, long, progress).items()}
        if isinstance(stages := parser.backend, Stages) and stages.first:
            if "coco" in captions and not stages.first.card.kind:
                found["coco/amrs mended"] = _mended(stages, _sample(captions["coco"]))
            try:
                if corrected:
                    amrs = (parse.amr for parse in parser.parse_all(text for text, _ in corrected))
                    found["smatch"] = smatch_score(
                        [*zip(amrs, (a for _, a in corrected), strict=True)]
                    )
            except MissingExtraError as error:
                skipped["smatch"] = str(error)
        found["unseen nouns copied"] = copied(parser, nouns)
        found |= {f"constructions/{k}": v for k, v in construction_scores(parser, split).items()}
    return {"suite": "captions", "split": split, "results": results, "skipped": skipped}


def faithfulness(parser: Parser, texts: list[str], progress: Progress) -> dict[str, float]:
    """Return the shares of content nouns that reach the graph, and of objects not in the text."""
    parses = list(parser.parse_all(texts, progress))
    nouns = [content_nouns(text) for text in texts]
    missed = sum(len(lost(own, p.text, p.graph)) for own, p in zip(nouns, parses, strict=True))
    made_up = sum(len(invented(parse.text, parse.graph)) for parse in parses)
    return {
        "nouns kept": 1 - missed / max(sum(map(len, nouns)), 1),
        "objects invented": made_up / max(sum(len(parse.graph.objects) for parse in parses), 1),
    }


def unseen_nouns(split: Split) -> list[str]:
    """Return WordNet nouns that training never swaps in, and that no training file has."""
    files = (read_text(data_file(name)) for name in _TRAINING if has_data(name))
    seen = {word.removesuffix("s") for text in files for word in set(words(text.lower()))}
    spare = (n for n in wordnet.nouns() if is_held_out(n) and n.removesuffix("s") not in seen)
    return _sample(noun for noun in spare if split_of(noun) == split)[:_RARE_NOUNS]


def copied(parser: Parser, nouns: list[str]) -> float:
    """Return the share of nouns that a graph spells as its sentence does."""
    texts = (_FRAMES[at % len(_FRAMES)].format(noun) for at, noun in enumerate(nouns))
    parses = zip(nouns, parser.parse_all(texts), strict=True)
    return fmean(noun in words(str(parse.graph)) for noun, parse in parses)


def _sample(texts: Iterable[str]) -> list[str]:
    return sorted(set(texts), key=digest)[:_SAMPLE]


def _captions(dataset: Dataset, split: Split) -> list[str]:
    return [normalise(d.text) for image in split_images(dataset, split) for d in image.descriptions]


def _mended(stages: Stages, texts: list[str]) -> float:
    """Return the share of AMRs that are not well formed as the model writes them."""
    written = (output.partition(prompts.BAR)[0].strip() for output in stages.first_outputs(texts))
    return fmean(not (top := outline.read(amr)) or outline.write(top) != amr for amr in written)


def _corrected_amrs(split: Split) -> list[tuple[str, str]]:
    trees = penman.iterparse(read_text(data_file("amr/open.amr")))
    chosen = {t.metadata["snt"]: t for t in trees if t.metadata.get("origin") == "corrected"}
    return [
        (text, penman.format(penman.Tree(tree.node), indent=None))
        for text, tree in chosen.items()
        if split_of(text) == split
    ]
