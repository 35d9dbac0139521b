import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

from sgret import Parser, Searcher, build_index
from sgret.index.sources import DEMO

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MARKUP = '"><img src=x onerror="document.title=1">'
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


@contextmanager
def serving(index, *options):
    """Run `sgret serve`, and give its address."""
    command = [sys.executable, "-m", "sgret", "serve", "--index", index, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def gallery(tmp_path_factory):
    """The demo, with a boxed picture, one that is missing, and text that looks like code."""
    folder = tmp_path_factory.mktemp("gallery")
    Image.new("RGB", (400, 200), "navy").save(folder / "street.png")
    (folder / "secret.txt").write_text("a secret")
    regions = [
        {"text": "a violet tram", "box": [100, 50, 200, 100]},
        {"text": "a lamp", "box": [0, 0, 40, 40]},
    ]
    images = {
        "street.png": regions,
        "chaser.jpg": ["a goat chasing a clown"],
        "chased.jpg": ["a clown chasing a goat"],
        "secret.txt": ["a walrus"],
        MARKUP: [f"=a penguin {MARKUP}"],
    }
    lines = (json.dumps({"file_name": name, "captions": texts}) for name, texts in images.items())
    (folder / "more.jsonl").write_text("\n".join(lines))
    build_index([DEMO, folder / "more.jsonl"], folder / "index")
    return folder / "index"


@pytest.fixture(scope="session")
def site(gallery):
    with serving(gallery) as address:
        yield address


@pytest.fixture
def sgret(tmp_path):
    """Run the real command in an empty folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "sgret", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", **options
        )

    return run
