"""The parser's rate beside that of the leading caption parser's architecture, in one run."""

import time
from collections.abc import Sequence
from typing import Any

from sgret.benchmarks.factual import read_split
from sgret.extras import require
from sgret.parsing.model import cores
from sgret.parsing.parser import Parser
from sgret.progress import Progress

PEER = "google/flan-t5-base"
_PEER_TOKENS, _PEER_BATCH = 20, 64


def parsing_speed(parser: Parser, progress: Progress) -> dict[str, Any]:
    """Return descriptions a second on FACTUAL dev and test, with loading left out for both.

    The peer writes 20 tokens for each text, about a graph's length, in its faster precision.
    """
    require("train", "torch", "transformers")
    examples = read_split("dev") + read_split("test")
    texts = list(dict.fromkeys(example.text for example in examples))
    start = time.perf_counter()
    parsed = sum(1 for _ in parser.parse_all(texts))
    rate = parsed / (time.perf_counter() - start)
    sample = texts[:: 1 + len(texts) // (2 * _PEER_BATCH)]
    precision = max(("float32", "bfloat16"), key=lambda p: _peer_rate(sample, p, progress))
    peer = _peer_rate(texts, precision, progress)
    return {
        "suite": "speed",
        "dataset": "factual",
        "descriptions": len(texts),
        "cores": cores(),
        "results": {
            "sgret": {"per_second": rate, "ratio": rate / peer},
            f"{PEER} {precision}": {"per_second": peer, "ratio": 1.0},
        },
    }


def _peer_rate(texts: Sequence[str], precision: str, progress: Progress) -> float:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        PEER, dtype=getattr(torch, precision)
    )
    prompts = [f"Generate Scene Graph: {text}" for text in sorted(texts, key=len)]

    def generate(batch: list[str]) -> None:
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        with torch.inference_mode():
            model.generate(**inputs, min_new_tokens=_PEER_TOKENS, max_new_tokens=_PEER_TOKENS)

    generate(prompts[:4])
    start = time.perf_counter()
    for at in range(0, len(prompts), _PEER_BATCH):
        generate(prompts[at : at + _PEER_BATCH])
        progress(f"Peer in {precision}", min(at + _PEER_BATCH, len(prompts)), len(prompts))
    return len(prompts) / (time.perf_counter() - start)
