"""Indexing on real Dask processes, on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client
from test_living import answers

from sgret import build_index
from sgret.errors import ClusterError
from sgret.index import cluster as remote
from sgret.index import workers
from sgret.parsing.parser import Parser


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two workers."""
    started, file = [], tmp_path / "scheduler.json"

    def start(role, *options):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *local, "--scheduler-file", file, *options]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1")
        with Client(scheduler_file=file, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_builds_what_one_machine_does(
    cluster, demo_index, tmp_path, monkeypatch
):
    address, (_, victim, survivor) = cluster
    monkeypatch.setattr(workers, "_STEP", 16)
    monkeypatch.delattr(Parser, "parse_step")  # So that nothing can be parsed in this process.

    def kill(stage, done, total):
        if stage == "Parsing" and done > 64:
            victim.kill()

    report = build_index(index=tmp_path / "index", cluster=address, progress=kill)
    monkeypatch.undo()

    assert (report.total_images, victim.wait(), survivor.poll()) == (85, -9, None)
    assert answers(tmp_path / "index") == answers(demo_index)


def test_losing_the_scheduler_keeps_the_work(cluster, tmp_path, monkeypatch):
    address, (scheduler, *_) = cluster
    monkeypatch.setattr(workers, "_STEP", 16)
    monkeypatch.setattr(remote, "_SECONDS_TO_CONNECT", 1)
    left = {}

    def kill(stage, done, total):
        if stage == "Parsing" and done > 64:
            scheduler.kill()
            time.sleep(0.1)

    with pytest.raises(ClusterError, match="work so far is kept"):
        build_index(index=tmp_path / "index", cluster=address, progress=kill)
    build_index(index=tmp_path / "index", progress=lambda s, _, total: left.update({s: total}))

    assert left["Parsing"] < 425 - 64


def test_losing_every_worker_ends_the_build(cluster, tmp_path, monkeypatch):
    address, (_, *hands) = cluster
    monkeypatch.setattr(workers, "_STEP", 16)
    monkeypatch.setattr(remote, "_SECONDS_FOR_A_WORKER", 1)
    monkeypatch.setattr(remote, "_SECONDS_BETWEEN_LOOKS", 1)

    def kill(stage, done, total):
        for hand in hands if stage == "Parsing" and done else ():
            hand.kill()

    with pytest.raises(ClusterError, match="No worker joined"):
        build_index(index=tmp_path / "index", cluster=address, progress=kill)


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match=r"Cannot reach a Dask scheduler at 127\.0\.0\.1"):
            build_index(index=tmp_path / "index", cluster=f"127.0.0.1:{unused.getsockname()[1]}")
