"""The parser's rate beside that of the leading caption parser's architecture, in one run."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sgret.benchmarks.data import digest, has_data
from sgret.benchmarks.datasets import COCO, read_images
from sgret.benchmarks.factual import read_split
from sgret.benchmarks.processes import measure
from sgret.extras import require
from sgret.options import Dataset
from sgret.parallel import cores
from sgret.parsing.parser import Parser
from sgret.parsing.text import normalise
from sgret.progress import Progress

PEER = "google/flan-t5-base"
_PEER_TOKENS, _PEER_BATCH, _PEER_TEXTS = 20, 64, 512
_REGIONS, _CAPTIONS = 7500, 2500


def parsing_speed(parser: Parser, options: Sequence[object], progress: Progress) -> dict[str, Any]:
    """Return descriptions a second on FACTUAL dev and test, and in whole processes on more.

    `options` make `sgret parse` use the same parser. Every text is distinct. The peer writes 20
    tokens for each of a sample, about a graph's length, and its loading is left out.
    """
    require("train", "torch", "transformers")
    short = list(dict.fromkeys(e.text for e in read_split("dev") + read_split("test")))
    rate = _rate(lambda: list(parser.parse_all(short)), len(short))
    files = {"regions": short}
    if has_data("visual-genome/region_descriptions.json"):
        files["regions"] = list(dict.fromkeys(short + _descriptions("visual-genome")[:_REGIONS]))
    if has_data(COCO):
        files["captions"] = _descriptions("coco")[:_CAPTIONS]
    processes = {name: _process(texts, options) for name, texts in files.items()}
    precision, peer_rate = fastest_peer(short, progress)
    peers = {name: peer_rate(texts) for name, texts in files.items()}
    results = {"sgret": {"per_second": rate, "ratio": rate / peers["regions"]}}
    for name, found in processes.items():
        label = f"sgret parse --file, {len(files[name]):,} {name}"
        results[label] = found | {"ratio": found["per_second"] / peers[name]}
    for name, peer in peers.items():
        label = f"{PEER} {precision}" + ("" if name == "regions" else f", {name}")
        results[label] = {"per_second": peer, "ratio": 1.0}
    about = {"suite": "speed", "dataset": "factual", "descriptions": len(short), "cores": cores()}
    return about | {"results": results}


def fastest_peer(
    texts: Sequence[str], progress: Progress
) -> tuple[str, Callable[[Sequence[str]], float]]:
    """Return the peer's faster precision, and a function that measures its rate on texts."""
    peers = {name: _peer(name, progress) for name in ("float32", "bfloat16")}
    return max(peers.items(), key=lambda peer: peer[1](texts[:_PEER_BATCH]))


def _peer(precision: str, progress: Progress) -> Callable[[Sequence[str]], float]:
    import torch

    from sgret.parsing.checkpoints.pretrained import load_pretrained

    model, tokenizer = load_pretrained(PEER)
    model.to(getattr(torch, precision))

    def generate(texts: Sequence[str]) -> None:
        for at in range(0, len(texts), _PEER_BATCH):
            prompts = [f"Generate Scene Graph: {text}" for text in texts[at : at + _PEER_BATCH]]
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
            with torch.inference_mode():
                model.generate(**inputs, min_new_tokens=_PEER_TOKENS, max_new_tokens=_PEER_TOKENS)
            progress(f"Peer in {precision}", at + len(prompts), len(texts))

    def rate(texts: Sequence[str]) -> float:
        torch.set_num_threads(cores())  # Loading a parser can set it to one.
        sample = sorted(sorted(texts, key=digest)[:_PEER_TEXTS], key=len)
        generate(sample[:4])
        return _rate(lambda: generate(sample), len(sample))

    return rate


def _rate(job: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    job()
    return count / (time.perf_counter() - start)


def _descriptions(dataset: Dataset) -> list[str]:
    texts = {
        normalise(d.text) for image in read_images(dataset, "test") for d in image.descriptions
    }
    return sorted(filter(None, texts), key=digest)


def _process(texts: Sequence[str], options: Sequence[object]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "texts")).write_text("\n".join(texts), encoding="utf-8")
        seconds, peak = measure("parse", "--file", file, "--json", *options)
    return {"per_second": len(texts) / seconds, "peak_mb": peak}
