"""Where the models run: on this machine's cores, or on a Dask cluster."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from sgret.errors import ClusterError, ModelError
from sgret.extras import require
from sgret.gpu import devices
from sgret.index.encoder import Encoder, Floats
from sgret.index.models import load_encoder, load_parser
from sgret.options import Device, StrPath
from sgret.parallel import in_order, on_threads
from sgret.parsing.parser import Parser, Sentence

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 60
_STEP = 128  # Under a second of a core's work, so that progress shows and Ctrl-C acts.
_STEPS_A_THREAD = 4
_LOADING = threading.Lock()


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


@dataclass(frozen=True)
class _Cluster(Workers):
    client: Any
    settings: tuple[tuple[str, str], ...]

    def _spread(self, job: Callable[..., Any], steps: Iterable[list[str]]) -> Iterator[Any]:
        from distributed import KilledWorker

        submit = partial(self.client.submit, pure=False)
        try:
            ahead = _STEPS_A_THREAD * max(sum(self.client.nthreads().values()), 2)
            yield from in_order(submit, partial(_remotely, job, self.settings), steps, ahead)
        except (OSError, CancelledError, KilledWorker) as error:
            raise ClusterError(
                f"The cluster failed ({type(error).__name__}). The work so far is kept: "
                "run the command again, with or without --cluster."
            ) from error


def _remotely(job: Callable[..., Any], settings: tuple[tuple[str, str], ...], texts: Any) -> Any:
    with _LOADING:
        workers = _own_models(settings)
    return job(workers, texts)


@cache
def _own_models(settings: tuple[tuple[str, str], ...]) -> Workers:
    saved: dict[str, Any] = dict(settings)
    workers = Workers.load(Path("The index"), saved, device=saved["device"])
    if workers.parser.identity != saved["parser"]:
        raise ModelError("A worker has another parser. Install one version of sgret everywhere.")
    return workers


@contextmanager
def on_cluster(
    address: str, local: Workers, saved: dict[str, str], device: Device
) -> Iterator[Workers]:
    """Connect to a Dask scheduler. Its workers load the models that the index's settings name."""
    require("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).info("Waiting for a worker to join %s.", address)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise ClusterError(f"No worker joined. Start one: `dask worker {address}`.") from None
        settings = saved | {"parser": local.parser.identity, "device": device}
        yield _Cluster(local.parser, local.encoder, client, tuple(settings.items()))
