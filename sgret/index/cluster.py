"""Running the models on a Dask cluster."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sgret.errors import ClusterError, ModelError
from sgret.extras import require
from sgret.index.models import MODEL_SETTINGS
from sgret.index.workers import Workers
from sgret.options import Device
from sgret.parallel import in_order

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER, _SECONDS_BETWEEN_LOOKS = 10, 60, 5
_STEPS_A_THREAD = 4
_LOADING = threading.Lock()


@dataclass(frozen=True)
class _Cluster(Workers):
    client: Any
    settings: tuple[tuple[str, str], ...]

    def _spread(self, job: Callable[..., Any], steps: Iterable[list[str]]) -> Iterator[Any]:
        from distributed import KilledWorker

        submit = partial(self.client.submit, pure=False)
        remote = partial(_remotely, job, self.settings)
        try:
            ahead = _STEPS_A_THREAD * max(sum(self.client.nthreads().values()), 2)
            yield from in_order(submit, remote, steps, ahead, self._result)
        except Exception as error:  # A client that has closed itself raises all kinds.
            lost = isinstance(error, OSError | CancelledError | KilledWorker)
            if not lost and self.client.status == "running":
                raise
            raise ClusterError(
                f"The cluster failed ({type(error).__name__}). The work so far is kept: "
                "run the command again, with or without --cluster."
            ) from error

    def _result(self, future: Any) -> Any:
        """Dask itself would wait for ever once its last worker is gone."""
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=_SECONDS_BETWEEN_LOOKS)
            _wait_for_a_worker(self.client)


def _wait_for_a_worker(client: Any) -> None:
    address = client.scheduler.address
    if not client.nthreads():
        logging.getLogger(__name__).info("Waiting for a worker to join %s.", address)
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise ClusterError(
            f"No worker joined. Start one with `dask worker {address}`, and run this again."
        ) from None


def _remotely(job: Callable[..., Any], settings: tuple[tuple[str, str], ...], texts: Any) -> Any:
    with _LOADING:
        workers = _own_models(settings)
    return job(workers, texts)


@lru_cache(maxsize=1)
def _own_models(settings: tuple[tuple[str, str], ...]) -> Workers:
    saved: dict[str, Any] = dict(settings)
    workers = Workers.load(Path("The index"), saved, device=saved["device"])
    if (workers.parser.identity, version("sgret")) != (saved["parser"], saved["version"]):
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
        _wait_for_a_worker(client)
        settings = {name: saved[name] for name in MODEL_SETTINGS if name in saved}
        settings |= {"parser": local.parser.identity, "device": device, "version": version("sgret")}
        yield _Cluster(local.parser, local.encoder, client, tuple(settings.items()))
