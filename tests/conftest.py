import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from sgret import Parser, Searcher, build_index

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("SGRET_DATA") or ROOT.parent / "shared" / "data").absolute()


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SGRET_DATA", "SGRET_INDEX", "SGRET_ENCODER"):
            patch.delenv(name, raising=False)
        patch.setenv("SGRET_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def data(monkeypatch):
    if not (DATA / "factual").is_dir():
        pytest.skip("needs the benchmark data in $SGRET_DATA")
    monkeypatch.setenv("SGRET_DATA", str(DATA))
    return DATA


@pytest.fixture(scope="session")
def parser():
    return Parser()


@pytest.fixture(scope="session")
def demo_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "index"
    build_index(index=folder)
    return folder


@pytest.fixture(scope="session")
def demo(demo_index):
    with Searcher.open(demo_index) as searcher:
        yield searcher


@pytest.fixture
def write_source(tmp_path):
    """Write {image: captions} as JSON lines."""

    def write(images, name="captions.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        lines = (json.dumps({"file_name": n, "captions": c}) + "\n" for n, c in images.items())
        path.write_text("".join(lines), encoding="utf-8")
        return path

    return write


@pytest.fixture
def searcher_of(tmp_path, write_source):
    """Index {image: captions} and open the index."""
    opened = []

    def build(images):
        build_index(write_source(images), tmp_path / "sgret-index")
        opened.append(Searcher.open(tmp_path / "sgret-index"))
        return opened[-1]

    yield build
    for searcher in opened:
        searcher.close()


@pytest.fixture
def sgret(tmp_path):
    """Run the real command in an empty folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "sgret", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", **options
        )

    return run
