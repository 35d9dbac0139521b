"""The GPU's code, run by torch on the CPU."""

from statistics import fmean

import faiss
import numpy as np
import pytest
import torch
from test_living import CAPTIONS, QUERIES

from sgret import Parser, Searcher, build_index
from sgret.errors import ModelError
from sgret.gpu import devices, vectors
from sgret.gpu.batching import Shrinking
from sgret.index import neighbours
from sgret.parsing.card import SHIPPED
from sgret.parsing.graph import f_score
from sgret.parsing.model import Model


@pytest.fixture
def torch_on_cpu(monkeypatch):
    monkeypatch.setattr(devices, "torch_device", lambda device: None if device == "cpu" else "cpu")


def test_torch_parses_as_ctranslate2_does(parser, torch_on_cpu):
    other = Parser(device="cuda")
    other.backend.second._translator = None
    pairs = list(zip(*(each.parse_all(CAPTIONS[:100]) for each in (parser, other)), strict=True))

    # They differ in rounding, since CTranslate2 also quantizes activations.
    assert fmean(f_score({*a.graph.tuples()}, {*b.graph.tuples()}) for a, b in pairs) >= 0.98
    assert fmean(a.amr == b.amr for a, b in pairs) >= 0.9


def test_torch_follows_forced_starts_of_any_length():
    prompts, starts = ["amr: a red bus", "amr: two dogs"], ["bus :mod red |", "cat |"]

    assert Model(SHIPPED, "cpu").generate(prompts, starts) == Model(SHIPPED).generate(
        prompts, starts
    )


def test_an_index_built_with_torch_answers_without_it(torch_on_cpu, write_source, tmp_path):
    source = write_source({f"{n}.jpg": CAPTIONS[n : n + 3] for n in range(0, 120, 3)})
    for device in ("cuda", "cpu"):
        build_index(source, tmp_path / device, device=device)

    with Searcher.open(tmp_path / "cuda") as one, Searcher.open(tmp_path / "cpu") as other:
        for query in (*QUERIES[:3], CAPTIONS[50]):
            ours, theirs = ({h.image: h.score for h in s.search(query, 40)} for s in (one, other))
            assert ours != theirs
            assert fmean(abs(ours.get(image, 0) - theirs[image]) for image in theirs) < 0.02


def test_running_out_of_memory_shrinks_the_batch_and_carries_on():
    def job(batch):
        sizes.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return [2 * item for item in batch]

    sizes, room, run = [], 3, Shrinking(job)

    assert run(range(10)) == list(range(0, 20, 2))
    assert sizes == [10, 5, 2, 2, 2, 2, 2]
    room = 0
    with pytest.raises(ModelError, match="--device cpu"):
        run(range(4))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_without_a_gpu_the_cpu_is_used_and_cuda_is_refused(sgret, write_source):
    source = write_source({"a.jpg": ["a cat"]})

    assert "finds no CUDA GPU" in sgret("index", source, "--device", "cuda").stderr
    assert "Device: cpu." in sgret("index", source).stdout


@pytest.mark.parametrize("real", [False, True], ids=["stand-in", "GPU"])
def test_faiss_trains_and_searches_on_a_gpu_as_on_the_cpu(monkeypatch, real):
    if real and not faiss.get_num_gpus():
        pytest.skip("needs faiss-gpu and a GPU")
    made, flat_index = [], vectors.flat_index

    def stand_in(dimensions, blocks):
        index = faiss.IndexFlatIP(dimensions)
        for block in blocks:
            index.add(block)
        return index

    def record(dimensions, blocks=()):
        made.append((flat_index if real else stand_in)(dimensions, blocks))
        return made[-1]

    monkeypatch.setattr(vectors, "flat_index", record)
    monkeypatch.setattr(neighbours, "FLAT_UP_TO", 10)
    monkeypatch.setattr(neighbours, "GPU_AFTER", 1)
    rows = np.random.default_rng(0).normal(size=(200, 384)).astype(np.float16) / 20
    search = neighbours.Neighbours(neighbours.index_of([rows], gpu=True), np.arange(200) % 3 > 0)

    on_cpu, on_gpu = (search.nearest(rows[1].astype(np.float32), 20) for _ in range(2))

    assert [index.ntotal for index in made] == [42, 133]  # The lists' centres, and the rows.
    assert set(on_gpu[1]) == set(on_cpu[1]) and on_gpu[0] == pytest.approx(on_cpu[0], abs=2e-3)
