"""Names and defaults that commands show in their help, apart from all that is slow to import."""

import os
from pathlib import Path
from typing import Literal

StrPath = str | os.PathLike[str]
DEFAULT_INDEX = Path("sgret-index")
INDEX_DATABASE = "index.sqlite"
DEFAULT_CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
CAPTION_MODULES = ("torch", "transformers")

Device = Literal["auto", "cpu", "cuda"]
Scorer = Literal["default", "paper", "keyword"]
Split = Literal["dev", "test"]
Dataset = Literal["schuster", "coco", "flickr30k", "visual-genome", "demo"]
Protocol = Literal["paper", "held-out", "paragraphs"]
Suite = Literal[
    "retrieval",
    "swaps",
    "parsing",
    "captions",
    "speed",
    "scale",
    "prefilter",
    "pictures",
    "serving",
]
Export = Literal["jsonl", "factual", "visual-genome", "penman"]
Download = Literal["coco", "visual-genome"]

Task = Literal["joint", "amr", "graph"]
Reads = Literal["both", "amr", "text"]
Linearization = Literal["outline", "dfs", "bfs", "inorder"]
Preset = Literal["small", "teacher", "paper"]
Precision = Literal["int8", "float32"]
CheckpointKind = Literal["spring", "amrbart", "amrlib", "factual"]
