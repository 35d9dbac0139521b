"""Pairs of images, of which a query must prefer one: SugarCrepe++ and sgret's minimal pairs."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from sgret.benchmarks.data import data_file, split_of
from sgret.index.images import Description, Image
from sgret.index.sources.captions import Caption, describe
from sgret.json_files import read_shaped
from sgret.options import Split

SUGARCREPE_KINDS = ("swap_att", "swap_obj", "replace_att", "replace_obj", "replace_rel")


@dataclass(frozen=True, slots=True)
class Pair:
    kind: str
    query: str
    better: Image
    worse: Image


class _SugarCrepe(Struct):
    filename: str
    caption: str
    caption2: str
    negative_caption: str


class _Minimal(Struct):
    kind: str
    split: str
    query: str
    better: list[Caption]
    worse: list[Caption]


def text_pair(kind: str, query: str, better: str, worse: str) -> Pair:
    """Return a pair of images that have one description each."""
    return Pair(kind, query, *(Image(text, (Description(text),)) for text in (better, worse)))


def sugarcrepe(split: Split) -> list[Pair]:
    """Return paraphrases, each with its true caption and that caption's altered twin."""
    return [
        text_pair(kind, row.caption2, row.caption, row.negative_caption)
        for kind in SUGARCREPE_KINDS
        for row in read_shaped(data_file(f"sugarcrepe/{kind}.json"), _SugarCrepe)
        if split_of(row.filename) == split
    ]


def minimal_pairs(split: Split) -> list[Pair]:
    """Return the bundled, model-written pairs."""

    def image(captions: list[Caption]) -> Image:
        return Image(repr(captions), tuple(map(describe, captions)))

    rows = read_shaped(Path(__file__).with_name("minimal_pairs.jsonl"), _Minimal)
    return [
        Pair(r.kind, r.query, image(r.better), image(r.worse)) for r in rows if r.split == split
    ]
