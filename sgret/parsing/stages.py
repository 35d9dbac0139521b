"""Running a parser's models: the first stage writes the AMR, and the second the graph."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from sgret.errors import InputError
from sgret.parsing import prompts
from sgret.parsing.card import FIRST_STAGE
from sgret.parsing.graph import SceneGraph
from sgret.parsing.model import Model
from sgret.parsing.slips import mended

Parsed = tuple[str | None, SceneGraph]


class Backend(Protocol):
    """Whatever gives sentences their AMRs and graphs."""

    identity: str

    def run(self, texts: Sequence[str]) -> list[Parsed]:
        """Parse normalised sentences."""


class Stages:
    """The one or two models of a parser's folder."""

    def __init__(self, folder: Path, use_amr: bool = True, device: str | None = None) -> None:
        self.second = Model(folder, device)
        self.first: Model | None = None
        if not use_amr and self.second.card.reads == "amr":
            raise InputError(f"The parser in {folder} reads only AMR, so it cannot do without.")
        if use_amr and self.second.card.reads != "text":
            apart = self.second.card.needs_first_stage or (folder / FIRST_STAGE).is_dir()
            self.first = Model(folder / FIRST_STAGE, device) if apart else self.second
        parts = [model.card.sha256 if model else "none" for model in (self.first, self.second)]
        whole = self.first is self.second
        self.identity = parts[1] if whole else hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def run(self, texts: Sequence[str]) -> list[Parsed]:
        """Parse normalised sentences. A graph is empty where parsing failed."""
        amrs: list[str | None] = [None] * len(texts)
        graphs = [SceneGraph()] * len(texts)
        if self.first:
            outputs = self.first_outputs(texts)
            amrs = [prompts.read_amr(self.first.card, output) for output in outputs]
            if self.first is self.second:
                graphs = [self._graph(o) if prompts.BAR in o else SceneGraph() for o in outputs]
            else:
                self._fill(graphs, texts, {at: amr for at, amr in enumerate(amrs) if amr})
        # Where the AMR led nowhere, the second stage tries the text alone, as it was trained to.
        if self.second.card.reads != "amr":
            self._fill(graphs, texts, {at: "" for at, graph in enumerate(graphs) if not graph})
        if self.second.card.task == "joint":
            graphs = list(map(mended, graphs, texts))
        return list(zip(amrs, graphs, strict=True))

    def first_outputs(self, texts: Sequence[str]) -> list[str]:
        """Return what the first stage writes, before it is read and mended."""
        assert self.first
        return self.first.generate([prompts.amr_prompt(self.first.card, text) for text in texts])

    def _fill(self, graphs: list[SceneGraph], texts: Sequence[str], amrs: dict[int, str]) -> None:
        card = self.second.card
        if card.task == "joint" and any(amrs.values()):
            sources = [prompts.amr_prompt(card, texts[at]) for at in amrs]
            outputs = self.second.generate(sources, list(map(prompts.joint_prefix, amrs.values())))
        else:
            sources = [prompts.graph_prompt(card, texts[at], amr) for at, amr in amrs.items()]
            outputs = self.second.generate(sources)
        for at, output in zip(amrs, outputs, strict=True):
            graphs[at] = self._graph(output)

    def _graph(self, output: str) -> SceneGraph:
        return prompts.read_graph(self.second.card, output)
