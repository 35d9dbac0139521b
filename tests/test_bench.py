import json
import re
import shutil
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from sgret import SceneGraph, extras
from sgret.benchmarks.cache import open_cache
from sgret.benchmarks.datasets import load_task
from sgret.benchmarks.exports import write_trec
from sgret.benchmarks.factual import read_split, spice
from sgret.benchmarks.metrics import Ranks, interval
from sgret.benchmarks.optimise import Choices, loss, optimise
from sgret.benchmarks.retrieval import compare
from sgret.benchmarks.swaps import swap_test
from sgret.index.encoder import Encoder
from sgret.parsing.card import SHIPPED
from sgret.parsing.text import fold, normalise, split
from sgret.parsing.training.scores import smatch_score
from sgret.retrieval.evidence import AGAINST, FOR


@pytest.fixture(scope="module")
def memo(parser):
    with open_cache(parser, Encoder()) as opened:
        yield opened


@given(st.lists(st.integers(0, 2), min_size=1, max_size=5))
def test_ties_count_as_the_mean_over_all_their_orders(scores):
    orders = (sorted(order, key=lambda i: -scores[i]) for order in permutations(range(len(scores))))
    places = [order.index(0) + 1 for order in orders]

    ranks = Ranks.of(np.array([scores], float), [0])

    assert ranks.expected()[0] == pytest.approx(fmean(places))
    assert ranks.recall(2)[0] == pytest.approx(fmean(place <= 2 for place in places))
    assert ranks.reciprocal()[0] == pytest.approx(fmean(1 / place for place in places))


def test_an_interval_is_as_wide_as_its_independent_groups_allow():
    values = np.repeat([0.0, 1.0], 200)

    # 1.96 standard errors of 400 fair coins, and of 40.
    assert interval(values, np.arange(400)) == pytest.approx((0.451, 0.549), abs=0.01)
    assert interval(values, np.arange(400) // 10) == pytest.approx((0.345, 0.655), abs=0.03)


def test_trec_eval_gets_our_figures_from_our_files(memo, tmp_path):
    comparison = compare(load_task("demo", "test"), memo)
    write_trec(comparison, tmp_path)
    qrels = pytrec_eval.parse_qrel((tmp_path / "qrels.txt").read_text().splitlines())
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"recall.1,5,10", "recip_rank"})

    for ranker in ("default", "minilm", "bm25+minilm"):
        run = pytrec_eval.parse_run((tmp_path / f"{ranker}.run").read_text().splitlines())
        theirs = evaluator.evaluate(run).values()
        ours = comparison.report()["results"][ranker]
        for name in ("recall@1", "recall@5", "recall@10", "mrr"):
            measure = name.replace("@", "_").replace("mrr", "recip_rank")
            assert ours[name] == pytest.approx(fmean(query[measure] for query in theirs))


def test_the_papers_protocol_ranks_by_human_graphs(sgret, tmp_path, monkeypatch):
    def image(number, phrases, names, relationships):
        regions = [{"phrase": phrase, "x": 0, "y": 0, "w": 5, "h": 5} for phrase in phrases]
        objects = [{"names": [name]} for name in names]
        record = {"id": number, "url": f"{number}.jpg", "regions": regions, "objects": objects}
        return json.dumps(record | {"attributes": [], "relationships": relationships})

    chasing = {"subject": 0, "predicate": "chasing", "object": 1}
    lines = [
        image(1, ["dog chasing man"], ["Dogs", "man"], [chasing]),
        # The second phrase is not in the graph, so all three images tie at 0 for it.
        image(2, ["man chasing dog", "a red bus"], ["man", "dog"], [chasing]),
        image(3, ["a cat"], ["cat"], []),
    ]
    (tmp_path / "schuster").mkdir()
    (tmp_path / "schuster" / "test.json").write_text("\n".join(lines))
    monkeypatch.setenv("SGRET_DATA", str(tmp_path))

    report = json.loads(sgret("bench", "--split", "test", "--json", "--curve", "c.png").stdout)

    assert (report["dataset"], report["split"], report["queries"]) == ("schuster", "test", 4)
    assert report["results"]["paper"] == pytest.approx(
        {
            "recall@1": (3 + 1 / 3) / 4,
            "recall@5": 1,
            "recall@10": 1,
            "mrr": (3 + (1 + 1 / 2 + 1 / 3) / 3) / 4,
            "median_rank": 1,
        }
    )
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


def test_a_baseline_without_its_extra_is_named(memo, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)

    report = compare(load_task("demo", "dev"), memo).report()

    assert list(report["results"]) == ["default", "paper", "minilm"]
    assert "[bench]" in report["skipped"]["bm25"]


def assert_held_out(dataset):
    dev, test = (load_task(dataset, split) for split in ("dev", "test"))
    assert {image.name for image in dev.images}.isdisjoint(image.name for image in test.images)
    for task in (dev, test):
        texts = {image.name: {fold(d.text) for d in image.descriptions} for image in task.images}
        assert task.questions
        assert not any(fold(question.text) in texts[question.image] for question in task.questions)


def test_the_demos_splits_and_queries_are_held_out():
    assert_held_out("demo")


@pytest.mark.parametrize("dataset", ["coco", "flickr30k", "visual-genome"])
def test_splits_and_queries_are_held_out(data, dataset):
    assert_held_out(dataset)


def test_no_query_is_a_text_that_the_parser_was_trained_on(data):
    trained_on = {example.text for example in read_split("train")}
    task = load_task("visual-genome", "test", "paper")

    assert len(task.questions) > 3000
    assert trained_on.isdisjoint(normalise(question.text) for question in task.questions)


def test_paragraphs_split_back_into_their_sentences():
    image = load_task("demo", "test", "paragraphs").images[0]

    assert len(image.descriptions) == 1
    assert len(split(image.descriptions[0].text)) == 4


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    sets = [Choices("random", rng.random((6, 4, len(FOR + AGAINST))) / 4, 0.5, 2.0)]
    weights = rng.random(len(FOR + AGAINST)) / 10

    numeric = approx_fprime(weights, lambda w: loss(w, sets)[0], 1e-7)

    assert loss(weights, sets)[1] == pytest.approx(numeric, abs=1e-4)


def test_the_fit_finds_the_feature_that_decides():
    features = np.random.default_rng(0).random((200, 5, len(FOR + AGAINST))) / 4
    features[:, 0, FOR.index("relations")] += 0.2

    assert optimise([Choices("planted", features)])[: len(FOR)].argmax() == FOR.index("relations")


def test_structure_beats_sentence_vectors_on_the_dev_minimal_pairs(memo):
    results = swap_test("dev", memo)["results"]

    assert len(results) == 11
    assert fmean(result["errors"]["default"] for result in results.values()) <= 0.08
    assert fmean(result["errors"]["minilm"] for result in results.values()) >= 0.25


@pytest.mark.parametrize(
    ("found", "wanted", "expected"),
    [
        ("dogs, on, sofa", "dog, on, couch", 1),
        # One couch cannot stand for two things.
        ("sofa; couch", "couch", 2 / 3),
        # WordNet lacks "sit on", so only the objects match.
        ("cat, sit on, sofa", "cat, sit on, couch", 2 / 3),
        ("cat, on, dog", "dog, on, cat", 2 / 3),
        ("", "dog", 0),
    ],
)
def test_spice_matches_synonyms_one_to_one(found, wanted, expected):
    assert spice(SceneGraph.read(found), SceneGraph.read(wanted)) == pytest.approx(expected)


def test_smatch_pools_triples_and_counts_a_missing_parse():
    wanted = "(d / dog :mod (b / big))"  # Two concepts, a role and the top.

    assert smatch_score([("(x / dog)", wanted), (None, wanted)]) == pytest.approx(2 * 2 / (2 + 8))


def test_parsers_are_compared_on_any_labelled_file(sgret, tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "twin")
    (tmp_path / "graphs.tsv").write_text("a red bus\tbus, red\na sofa\tcouch\n")
    options = ["--suite", "parsing", "--graphs", "graphs.tsv", "--parser", "twin"]

    report = json.loads(sgret("bench", *options, "--json").stdout)

    for name in ("sgret", "twin"):
        assert (report["results"][name]["tuple_f"], report["results"][name]["spice"]) == (0.5, 1)
    assert report["gains"]["twin"]["tuple_f"] == [0, 0]
    assert ("dependency" in report["results"]) != ("dependency" in report["skipped"])
    assert re.search(r"\ntwin +50\.0 ", sgret("bench", *options).stdout)
