import re

import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgret import Parser, SceneGraph
from sgret.benchmarks.factual import read_split
from sgret.benchmarks.parsers import compare_graphs
from sgret.parsing.graph import f_score
from sgret.parsing.lexicon.lemmas import lemma_tuples, phrase_lemma, singular
from sgret.parsing.model import Model
from sgret.parsing.slips import mended
from sgret.parsing.text import fold, split


def test_both_stages_run(parser):
    parse = parser.parse("A man is riding two brown horses.")

    assert set(parse.graph.tuples()) == {
        ("man",),
        ("horses",),
        ("horses", "brown"),
        ("horses", "2"),
        ("man", "ride", "horses"),
    }
    assert penman.decode(parse.amr).instances()[0].target == "ride-01"


def test_roles_follow_the_text(parser):
    assert parser.parse("dog chasing man").graph.relations == (("dog", "chase", "man"),)
    assert parser.parse("man chasing dog").graph.relations == (("man", "chase", "dog"),)


def test_text_alone_gives_a_graph_and_no_amr():
    parse = Parser(use_amr=False).parse("cat on table")

    assert (parse.amr, parse.graph.relations) == (None, (("cat", "on", "table"),))


def test_every_sentence_of_a_paragraph_is_parsed(parser):
    parse = parser.parse("A cat sits on a table. " * 40 + "A boy holds a kite.")

    assert ("boy", "hold", "kite") in parse.graph.relations
    assert parse.amr.count(":snt") == 41


def test_a_sentence_longer_than_the_model_reads_loses_no_clause(parser):
    nouns = ["dog", "horse", "zebra", "bus", "clock", "kite", "pizza", "vase", "boat", "lamp"] * 3
    text = ", and ".join(f"a small {noun} is near a tall tree" for noun in [*nouns, "giraffe"])

    assert {"dog", "giraffe"} <= set(parser.parse(text).graph.objects)


@pytest.mark.parametrize("text", ["猫がテーブルの上にいる", "🐕", "???", "..."])
def test_what_cannot_be_read_gets_no_graph(parser, text):
    parse = parser.parse(text)

    assert (parse.amr, parse.graph) == (None, SceneGraph())


def test_a_repeated_text_reaches_the_model_once(parser, monkeypatch):
    prompts, generate = [], Model.generate
    monkeypatch.setattr(Model, "generate", lambda m, new: prompts.extend(new) or generate(m, new))

    parses = list(parser.parse_all(["A red bus.", "a cat", "a red bus", "A RED BUS"]))

    assert [parse.graph.objects for parse in parses] == [("bus",), ("cat",), ("bus",), ("bus",)]
    assert [p for p in prompts if p.startswith("amr:")] == ["amr: a red bus", "amr: a cat"]


@given(st.text("abc ,.;\n", max_size=200), st.integers(1, 9))
def test_splitting_keeps_every_letter_and_fits_every_part(piece, repeats):
    parts = split(text := piece * repeats)

    assert re.findall("[abc]", "".join(parts)) == re.findall("[abc]", fold(text))
    assert all(0 < len(part) <= 200 and len(part.split()) <= 28 for part in parts)


@given(st.text("ab:1,; ", max_size=40))
def test_a_graph_survives_its_notation(notation):
    graph = SceneGraph.read(notation)

    assert set(SceneGraph.read(str(graph)).tuples()) == set(graph.tuples())


def test_a_reversed_relation_does_not_match():
    chaser, chased = SceneGraph.read("dog, chase, man"), SceneGraph.read("man, chase, dog")

    # Only the two objects match, of three tuples each.
    assert f_score(set(chaser.tuples()), set(chased.tuples())) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "forms",
    """men man, people person, children child, knives knife, shelves shelf, buses bus, skis ski,
    boxes box, puppies puppy, teeth tooth, stairs stair, selfies selfie, bases base, grass grass,
    gas gas, tennis tennis, saw saw, building building""".split(","),  # noqa: SIM905
)
def test_nouns_become_singular(forms):
    assert singular(forms.split()[0]) == forms.split()[1]


def test_verbs_become_infinitives():
    assert phrase_lemma("striped sitting worn bed riding") == "stripe sit wear bed ride"


def test_lemma_tuples_merge_forms_and_instances():
    graph = SceneGraph.read("dogs, sitting by, dog:1")

    assert lemma_tuples(graph) == [("dog",), ("dog", "sit by", "dog")]


def test_the_shipped_parser_keeps_its_quality_on_factual(data, parser):
    scores = compare_graphs({"sgret": parser}, read_split("test"))["results"]["sgret"]

    assert scores["tuple_f"] >= 0.915


@pytest.mark.parametrize(
    ("text", "graph"),
    [
        ("two foxes face each other", "foxes, face, foxes"),
        ("a box on a box", "box, on, box"),
        ("a wall of street lights lighting a road", "street lights, light, road"),
        ("a man shoeing a horse", "man, shoeing"),
        ("a chef sings", "chef, singing"),
    ],
)
def test_a_sound_graph_is_not_mended(text, graph):
    assert str(mended(SceneGraph.read(graph), text)) == graph
