"""Retrieval tasks: a collection of images, and queries that each have one right image."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sgret.benchmarks.data import data_file, digest, has_data, split_of
from sgret.benchmarks.factual import read_split
from sgret.benchmarks.human_graphs import genome_graphs, schuster_graphs
from sgret.errors import InputError, SourceError
from sgret.index.images import Description, Image
from sgret.index.sources import DEMO, read_source
from sgret.options import Dataset, Protocol, Split
from sgret.parsing.graph import SceneGraph
from sgret.parsing.text import fold, normalise

COCO = "coco/captions_val2017.json"
# Bounds on one split, so that a whole Visual Genome still fits in memory.
_MAX_IMAGES = 5_000
_MAX_QUERIES = 10_000
# Visual Genome has many short descriptions an image, so it gives one in five as queries.
_GENOME_STRIDE = 5


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    image: str


@dataclass(frozen=True, slots=True)
class Task:
    """Under the paper's protocol, images have `graphs` in place of descriptions."""

    dataset: Dataset
    protocol: Protocol
    split: Split
    images: Sequence[Image]
    questions: Sequence[Question]
    graphs: dict[str, SceneGraph] = field(default_factory=dict)


def best_dataset(split: Split) -> Dataset:
    """Return the paper's data if it is at hand, else the best stand-in."""
    if has_data(f"schuster/{split}.json"):
        return "schuster"
    return "coco" if has_data(COCO) else "demo"


def load_task(dataset: Dataset, split: Split, protocol: Protocol | None = None) -> Task:
    """Return one split of a data set. The protocol is the paper's for Schuster, else held-out."""
    protocol = protocol or ("paper" if dataset == "schuster" else "held-out")
    images = sorted(split_images(dataset, split), key=lambda image: digest(image.name))[
        :_MAX_IMAGES
    ]
    graphs = {}
    if protocol == "paper":
        graphs = _read_graphs(dataset, split)
        images = [image for image in images if image.name in graphs]
        questions = [Question(d.text, image.name) for image in images for d in image.descriptions]
        images = [Image(image.name, ()) for image in images]
    else:
        images, questions = hold_out(images, _GENOME_STRIDE if dataset == "visual-genome" else 0)
        if protocol == "paragraphs":
            images = list(map(_as_paragraph, images))
    if dataset == "visual-genome" and has_data("factual/train.csv"):
        trained_on = {example.text for example in read_split("train")}
        questions = [each for each in questions if normalise(each.text) not in trained_on]
    if not questions:
        raise SourceError(f"The {split} split of {dataset} has no description to use as a query.")
    questions = sorted(questions, key=lambda question: digest(question.text))[:_MAX_QUERIES]
    return Task(dataset, protocol, split, images, questions, graphs)


def hold_out(images: Sequence[Image], stride: int = 0) -> tuple[list[Image], list[Question]]:
    """Take out each image's first description as a query, and each `stride`th after it.

    Copies of a query go with it. An image that would have nothing left gives no query.
    """
    kept, questions = [], []
    for image in images:
        taken = {fold(d.text): d.text for d in image.descriptions[:: stride or 1 << 30]}
        if rest := tuple(d for d in image.descriptions if fold(d.text) not in taken):
            questions += [Question(text, image.name) for text in taken.values()]
        kept.append(replace(image, descriptions=rest or image.descriptions))
    return kept, questions


def _as_paragraph(image: Image) -> Image:
    sentences = (d.text.rstrip(" .") for d in image.descriptions)
    paragraph = " ".join(f"{text[:1].upper()}{text[1:]}." for text in sentences)
    return Image(image.name, (Description(paragraph),))


def split_images(dataset: Dataset, split: Split) -> list[Image]:
    """Return the images of one split."""
    images = read_images(dataset, split)
    return [image for image in images if dataset == "schuster" or split_of(image.name) == split]


def read_images(dataset: Dataset, split: Split) -> Sequence[Image]:
    """Return the images of the file that has a split."""
    files = {
        "schuster": f"schuster/{split}.json",
        "coco": COCO,
        "flickr30k": "flickr30k/val.token",
        "visual-genome": "visual-genome/region_descriptions.json",
    }
    return read_source(DEMO if dataset == "demo" else data_file(files[dataset])).images


def _read_graphs(dataset: Dataset, split: Split) -> dict[str, SceneGraph]:
    if dataset == "schuster":
        return schuster_graphs(data_file(f"schuster/{split}.json"))
    if dataset == "visual-genome":
        return genome_graphs(data_file("visual-genome/scene_graphs.json"))
    raise InputError(
        f"The paper's protocol needs human graphs, which {dataset} lacks. "
        "Use --dataset schuster or visual-genome."
    )
