import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgret import SceneGraph
from sgret.parsing.meaning.facts import Kind
from sgret.parsing.meaning.negation import find_denials
from sgret.parsing.meaning.reading import read, read_graph
from sgret.parsing.parser import Sentence
from sgret.retrieval.predicates import predicate_similarity
from sgret.retrieval.similarity import MATCH, similarity

WORDS = st.sampled_from(
    """no not n't without a the and or nor , of pair dozen half one two 0 2 2.5 dog dogs hat man by
    wearing pulled is on left sign free empty longer shirtless sugar-free ² ٣""".split()  # noqa: SIM905
)
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
GRAPHS = st.lists(st.lists(PHRASES, min_size=1, max_size=3).map(", ".join), max_size=4)


def stated(reading):
    return {fact.shown() for fact in reading.facts if fact.kind >= Kind.OBJECT}


@pytest.fixture
def facts(parser):
    return lambda text: stated(read(parser.parse(text).sentences[0]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("street without cars", {("street",), ("no car",)}),
        ("a man not wearing a hat", {("man",), ("no hat",), ("man", "not wear", "hat")}),
        ("the dog is not on the bed", {("dog",), ("bed",), ("dog", "not on", "bed")}),
        ("a car that isn't red", {("car",), ("car", "not red")}),
        ("pizza without cheese or olives", {("pizza",), ("no cheese",), ("no olive",)}),
        ("a plate with rice but no meat", {("plate", "with", "rice"), ("no meat",)}),
        ("man with no shirt riding a horse", {("man", "ride", "horse"), ("no shirt",)}),
        ("a shirtless man", {("man",), ("no shirt",)}),
        ("a pair of dogs", {("dog", "2")}),
        ("twenty two birds", {("bird", "22")}),
        ("half a dozen eggs", {("egg", "6")}),
        ("two men holding three kites", {("man", "2"), ("kite", "3")}),
        ("gate made of wood", {("gate", "wood")}),
        ("wooden gate", {("gate", "wood")}),
        ("a cart pulled by a horse", {("horse", "pull", "cart")}),
        ("the plate is left of the knife", {("plate", "at the left of", "knife")}),
        ("guy on a bike", {("guy", "on", "bike")}),
        ("truck towing car", {("truck", "tow", "car")}),
        ("salt left of the pepper", {("salt", "at the left of", "pepper")}),
        ("nobody is on the pier", {("no person",)}),
        ("the girl isnt smiling", {("girl", "not smiling")}),
        ("man w/o hat", {("man",), ("no hat",)}),
        ("fruit except bananas", {("no banana",)}),
    ],
)
def test_a_sentence_gives_its_facts(facts, text, expected):
    assert expected <= facts(text)


@pytest.mark.parametrize(
    "text",
    [
        "a no parking sign",
        "a do not enter sign",
        "a sign that says no dogs",
        "endless sea",
        "bus no 53",
    ],
)
def test_names_and_quotations_deny_nothing(parser, text):
    assert not any(fact.negated for fact in read(parser.parse(text).sentences[0]).facts)


def test_denying_a_red_hat_does_not_deny_every_hat(facts):
    assert facts("man not wearing a red hat") == {("man",), ("hat", "not red")}


@pytest.mark.parametrize(
    "text", ["a pair of scissors", "a 5 year old boy", "a couple on a bench", "more than two boats"]
)
def test_a_number_that_counts_nothing_is_no_count(parser, text):
    assert Kind.COUNT not in {fact.kind for fact in read(parser.parse(text).sentences[0]).facts}


def test_the_amr_chooses_what_a_negation_denies():
    tokens = ["a", "man", "not", "now", "wearing", "a", "hat"]

    assert find_denials(tokens).things == set()
    assert find_denials(tokens, {"wear"}).things == {6}


def test_a_graph_can_deny():
    reading = read_graph(SceneGraph.read("man, not wear, hat; no cars; bus, not red"))

    assert {("no hat",), ("no car",), ("bus",), ("bus", "not red")} <= stated(reading)
    assert reading.gist == "bus, man"


@given(st.lists(WORDS, min_size=1, max_size=12), GRAPHS)
def test_any_words_and_any_graph_give_facts_with_terms(words, statements):
    graph = SceneGraph.read("; ".join(statements))

    for reading in (read(Sentence(" ".join(words), None, graph)), read_graph(graph)):
        assert all(fact.subject and all(map(str.split, fact.terms())) for fact in reading.facts)


@pytest.mark.parametrize(
    "pair",
    """red blue, man woman, 2 3, cat dog, open closed, sitting standing, wood metal, apple banana,
    hot cold, north south, car bus, boy girl, policeman policewoman""".split(","),  # noqa: SIM905
)
def test_exclusive_words_never_match_however_near_their_vectors(pair):
    a, b = pair.split()

    assert similarity(a, b, cosine=0.99) < 0
    assert similarity(b, a, cosine=0.99) < 0


@pytest.mark.parametrize(
    "pair", ["guy man", "bike bicycle", "sofa couch", "feeder bird feeder", "animal zebra"]
)
def test_synonyms_and_kinds_match(pair):
    assert similarity(*pair.split(maxsplit=1)) >= MATCH


@pytest.mark.parametrize("pair", ["man person", "guitar violin", "riding bike", "a320 a380"])
def test_broader_and_merely_related_words_do_not_match(pair):
    assert similarity(*pair.split(), cosine=0.9) < MATCH


@pytest.mark.parametrize(
    "pair",
    [
        "cat guy",
        "bird kite",
        "animal game",
        "animal bat",
        "person black",
        "car tank",
        "dog hot dog",
        "bear teddy bear",
    ],
)
def test_rare_senses_and_idioms_do_not_match(pair):
    assert similarity(*pair.split(maxsplit=1), cosine=0.6) < MATCH


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("above", "below"),
        ("under", "stretch out on top of"),
        ("in front of", "behind"),
        ("left of", "on the right side of"),
    ],
)
def test_converse_predicates_match_only_when_turned(asked, found):
    forward, backward = predicate_similarity(asked, found)

    assert forward < 0 and backward >= MATCH
