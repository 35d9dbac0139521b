"""Running the models on batches of texts, on this machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sgret.gpu import devices
from sgret.index.encoder import Encoder, Floats
from sgret.index.models import load_encoder, load_parser
from sgret.options import Device, StrPath
from sgret.parallel import on_threads
from sgret.parsing.parser import Parser, Sentence

_STEP = 128  # Under a second of a core's work, so that progress shows and Ctrl-C acts.


@dataclass(frozen=True)
class Workers:
    """Runs the models on batches of texts, here."""

    parser: Parser
    encoder: Encoder

    @classmethod
    def load(
        cls,
        index: Path,
        saved: dict[str, str],
        parser: StrPath | None = None,
        encoder: StrPath | None = None,
        device: Device = "cpu",
    ) -> "Workers":
        """Load the models of an index, given its settings."""
        loaded = load_parser(index, saved, parser, device)
        return Workers(loaded, load_encoder(index, saved, encoder, loaded.device))

    @property
    def step(self) -> int:
        """The number of texts in a batch."""
        return devices.STEP if self.parser.device else _STEP

    def parse(self, steps: Iterable[list[str]]) -> Iterator[list[Sentence]]:
        """Yield the parses of each batch of sentences."""
        return self._spread(_parse, steps)

    def encode(self, steps: Iterable[list[str]]) -> Iterator[Floats]:
        """Yield the vectors of each batch of texts."""
        return self._spread(_encode, steps)

    def _spread(self, job: Callable[..., Any], steps: Iterable[list[str]]) -> Iterator[Any]:
        return on_threads(partial(job, self), steps)


def _parse(workers: Workers, texts: list[str]) -> list[Sentence]:
    return workers.parser.parse_step(texts)


def _encode(workers: Workers, texts: list[str]) -> Floats:
    return workers.encoder.encode_step(texts)
