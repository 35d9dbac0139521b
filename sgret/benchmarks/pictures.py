"""Searching photographs by a model's captions alone, with people's captions as the queries."""

import tempfile
import time
from pathlib import Path
from typing import Any

from sgret.benchmarks.data import data_file, has_data
from sgret.benchmarks.datasets import COCO, Question, Task, split_images
from sgret.benchmarks.retrieval import Comparison, compare
from sgret.errors import SourceError
from sgret.extras import require
from sgret.index.build import build_index
from sgret.index.memo import Memo
from sgret.options import CAPTION_MODULES, DEFAULT_CAPTIONER, Split
from sgret.retrieval.searcher import Searcher


def picture_search(
    split: Split, model: str | None, encoder: Path | None, memo: Memo
) -> tuple[Comparison, dict[str, Any]]:
    """Index a folder of the split's photographs as a user would, and time that, all told."""
    require("caption", *CAPTION_MODULES)
    if not (
        human := [
            image for image in split_images("coco", split) if has_data(f"photos/{image.name}")
        ]
    ):
        raise SourceError(f"This benchmark needs some of {COCO}'s pictures in $SGRET_DATA/photos.")
    model = model or DEFAULT_CAPTIONER
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "photos")).mkdir()
        for image in human:
            _copy_pixels(data_file(f"photos/{image.name}"), folder / f"{image.name}.png")
        start, index = time.perf_counter(), Path(temporary, "index")
        report = build_index(folder, index, caption=model, encoder=encoder, progress=memo.progress)
        seconds = time.perf_counter() - start
        with Searcher.open(index) as searcher:
            images = [found.image for found in searcher.images(len(human))]
    questions = [Question(d.text, f"{i.name}.png") for i in human for d in i.descriptions]
    comparison = compare(Task("coco", "held-out", split, images, questions), memo)
    about = {
        "dataset": "photos",
        "stand_in": False,
        "protocol": "captioned",
        "model": model,
        "device": report.device,
    }
    return comparison, comparison.report() | about | {"seconds_a_picture": seconds / len(human)}


def _copy_pixels(original: Path, copy: Path) -> None:
    """Leave behind any description in a photograph's tags."""
    from sgret.index.pictures.opening import load

    load(original, 2000).save(copy, compress_level=1)
