import re
from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sgret import Options, SceneGraph
from sgret.errors import InputError
from sgret.retrieval import assignment, candidates
from sgret.retrieval.graph_query import read_graph_query
from sgret.retrieval.matching import LINK

QUERY_WORDS = """a two no not without man dog horse red on under riding by and , . 🐕 猫 xyzzy"""
QUERIES = st.lists(st.sampled_from(QUERY_WORDS.split()), min_size=1, max_size=6).map(" ".join)


def names(hits):
    return [hit.image for hit in hits]


def boxed(text, x):
    return {"text": text, "box": [x, 0, 100, 100]}


def test_the_paper_score_is_the_f_score_of_lemmatised_tuples(searcher_of):
    searcher = searcher_of({"a.jpg": ["a cat on a table", "black cat"], "b.jpg": ["a bus"]})

    for query in ("cat on table", "Cats on tables"):
        (hit,) = searcher.search(query, scorer="paper")
        # Three matches, of three and four tuples.
        assert (hit.image, hit.score) == ("a.jpg", 6 / 7)
        assert [m.found for m in hit.matches] == [("cat",), ("table",), ("cat", "on", "table")]
        assert {m.description for m in hit.matches} == {"a cat on a table"}


@pytest.mark.parametrize("scorer", ["default", "paper"])
def test_ties_break_by_name(searcher_of, scorer):
    searcher = searcher_of({f"{n:03}": ["a red bus"] for n in reversed(range(150))})

    assert names(searcher.search("red bus", 3, scorer=scorer)) == ["000", "001", "002"]


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("dog chasing man", ["a man is chased by a dog"], ["man chasing dog"]),
        ("red cup on blue plate", ["a blue plate under a red cup"], ["blue cup on red plate"]),
        ("guy on a bike", ["man riding a bicycle"], ["woman on a bike"]),
        ("red car", ["a car"], ["a blue car"]),
        ("lamp above table", ["a table below a lamp"], ["lamp below table"]),
        ("cart pulled by a horse", ["a horse pulls a cart"], ["a cart pulls a horse"]),
        ("wooden gate", ["a gate made of wood"], ["a metal gate by a wooden fence"]),
        ("street without cars", ["a quiet street"], ["a street with cars"]),
        ("street without cars", ["a street with no cars"], ["a street"]),
        ("man wearing hat", ["a man in a park"], ["a man not wearing a hat"]),
        ("two dogs", ["a pair of dogs"], ["three dogs"]),
        ("a pair of dogs", ["2 dogs"], ["three dogs"]),
        ("a single dog", ["a dog in a yard"], ["a single horse"]),
        ("one giraffe", ["a giraffe by a fence"], ["two giraffes"]),
        ("dog", ["a dog in a yard"], ["a hot dog with mustard"]),
        ("CAFE", ["people outside a café"], ["people outside a bank"]),
        ("girafe", ["a giraffe in a zoo"], ["a zebra in a zoo"]),
        (
            "man riding horse",
            ["blue sky", "a fence", "a man riding a horse", "a red barn", "mud", "a parked truck"],
            ["a man and a horse"],
        ),
        (
            "red car on a street",
            ["a red car on a street", "a tree"],
            ["a red car", "a car on a street"],
        ),
        (
            "red car on a street",
            [boxed("a red car", 0), boxed("a car on a street", 10)],
            [boxed("a red car", 0), boxed("a car on a street", 500)],
        ),
    ],
)
def test_the_default_ranker_prefers_the_right_image(searcher_of, query, better, worse):
    # The worse image has the name that would win a tie.
    hits = searcher_of({"a-worse": worse, "b-better": better}).search(query)

    assert hits[0].image == "b-better"


def test_unrelated_descriptions_cost_an_image_next_to_nothing(searcher_of):
    others = ["blue sky", "a tall clock tower", "pizza on a plate", "a parked truck", "a laptop"]
    searcher = searcher_of(
        {"lean": ["a man riding a horse"], "rich": ["a man riding a horse", *others]}
    )

    scores = {hit.image: hit.score for hit in searcher.search("man riding horse")}

    assert scores["rich"] == pytest.approx(scores["lean"], abs=0.02)


def test_counts_agree_however_they_are_written(demo):
    first, *others = (
        demo.search(q, 3) for q in ("two giraffes", "2 giraffes", "a pair of giraffes")
    )

    assert others == [first, first]


def test_a_hit_says_what_matched_with_what_and_what_did_not(searcher_of):
    searcher = searcher_of({"a": ["a sunny day", "a man riding a blue bicycle"]})

    (hit,) = searcher.search("guy on a red bike without a helmet")

    matched = {match.query: (match.found, match.description) for match in hit.matches}
    assert matched["guy", "on", "bike"] == (
        ("man", "ride", "bicycle"),
        "a man riding a blue bicycle",
    )
    assert ("bike", "red") in hit.missing
    assert [(c.query, c.found) for c in hit.conflicts] == [(("bike", "red"), ("bicycle", "blue"))]
    assert ("no helmet",) in hit.absent


def test_one_object_does_not_answer_two(searcher_of):
    (hit,) = searcher_of({"a": ["a poodle"]}).search(SceneGraph.read("dog; animal"))

    assert [m.found for m in hit.matches if m.query in {("dog",), ("animal",)}] == [("poodle",)]
    assert len(hit.missing) == 1


@pytest.mark.parametrize("scorer", ["default", "paper"])
def test_strict_search_returns_only_images_with_every_fact(searcher_of, scorer):
    searcher = searcher_of(
        {
            "all": ["a man riding a brown horse"],
            "some": ["a man riding a white horse"],
            "x": ["a man"],
        }
    )
    graph = SceneGraph.read("Man, riding, horse; horse, is, brown")

    assert len(searcher.search(graph, scorer=scorer)) == 3
    assert names(searcher.search(graph, scorer=scorer, strict=True)) == ["all"]


def test_strict_search_honours_negation_on_both_sides(searcher_of):
    searcher = searcher_of({"hat": ["a man wearing a hat"], "bare": ["a man not wearing a hat"]})

    assert names(searcher.search("man wearing hat", strict=True)) == ["hat"]
    assert names(searcher.search("man without a hat", strict=True)) == ["bare"]


def test_strict_search_requires_a_lone_word_and_refuses_alternatives(searcher_of):
    searcher = searcher_of({"red": ["a red bus"], "blue": ["a blue bus"]})

    assert names(searcher.search("red", strict=True)) == ["red"]
    with pytest.raises(InputError, match='no "or"'):
        searcher.search("bus or train", strict=True)


def test_the_prefilter_looks_past_many_near_misses(searcher_of):
    images = {f"{n}": ["a lamp below a table"] for n in range(600)}
    searcher = searcher_of(images | {"right": ["an old oak table stands under a small lamp"]})

    assert names(searcher.search("lamp above table", 1)) == ["right"]
    assert names(searcher.search("lamp above table", strict=True)) == ["right"]


@pytest.mark.parametrize("scorer", ["default", "paper"])
def test_more_like_this_leaves_the_image_itself_out(searcher_of, scorer):
    searcher = searcher_of(
        {
            "a": ["a dog chasing a cat"],
            "b": ["a cat chasing a dog"],
            "c": ["a big dog chases a cat"],
        }
    )

    assert names(searcher.like("a", Options(scorer=scorer)).hits) == ["c", "b"]
    with pytest.raises(InputError, match="no image named 'z'"):
        searcher.like("z")


@pytest.mark.parametrize("query", ["xyzzy", "quantum entanglement", "猫", "!!!"])
def test_nothing_relevant_is_no_match(demo, query):
    assert demo.search(query) == demo.search(query, scorer="paper") == []


def test_only_words_that_are_neither_english_nor_indexed_are_corrected(searcher_of):
    searcher = searcher_of({"a": ["a horse at Zorbly farm"]})

    answers = searcher.answers(["two hosres", "a house", "zorbly", "photos of a farm"], Options())

    assert [answer.corrected for answer in answers] == ["two horses", None, None, "a farm"]


def test_typos_go_to_the_likely_word_and_short_unknown_words_stay(searcher_of):
    images = {f"{n}": ["broccoli, an elephant, an airplane and a vase"] for n in range(20)}
    searcher = searcher_of(images | {"typo": ["elegant brocoli"]})
    queries = ["brocoli", "elefant", "elephent", "airplain", "vape"]

    mended = [answer.corrected for answer in searcher.answers(queries, Options())]

    assert mended == ["broccoli", "elephant", "elephant", "airplane", None]
    assert next(searcher.answers(["brocoli"], Options(verbatim=True))).hits[0].image == "typo"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "empty"),
        (("x" * 10_001,), "limit"),
        (("cat", 0), "at least 1"),
        ((SceneGraph(),), "empty"),
    ],
)
def test_a_bad_query_is_refused(demo, arguments, message):
    with pytest.raises(InputError, match=message):
        demo.search(*arguments)


@settings(max_examples=30)
@given(QUERIES)
def test_scores_are_bounded_sorted_and_the_same_without_the_prefilter(demo, query):
    for scorer in ("default", "paper"):
        hits = demo.search(query, 3, scorer=scorer)
        scores = [hit.score for hit in hits]
        every = {h.image: h.score for h in demo.search(query, 85, scorer=scorer, exhaustive=True)}

        assert scores == sorted(scores, reverse=True) and all(0 < score <= 1 for score in scores)
        assert scores == pytest.approx([every[hit.image] for hit in hits], abs=1e-6)


@given(st.text("ab ,;()\n:1.é", max_size=20))
def test_a_graph_query_is_answered_or_refused(demo, text):
    try:
        hits = demo.search(read_graph_query(text))
    except InputError as error:
        assert re.search("empty|Cannot read", str(error))
    else:
        assert all(0 < hit.score <= 1 for hit in hits)


@pytest.mark.parametrize("small", [0, 100], ids=["SciPy", "lap"])
@given(st.lists(st.sampled_from([0, 0, 0.3, 0.8, 0.9, 1.0]), min_size=24, max_size=24))
def test_matching_is_one_to_one_and_optimal(small, values):
    strengths = np.reshape(values, (2, 3, 4))  # Image, query fact, image fact.
    links = np.array(
        [(q, 4 * i + f, i, 0, strengths[i, q, f], False) for i, q, f in np.argwhere(strengths)],
        LINK,
    )

    with patch.object(assignment, "_SMALL", small):
        chosen = assignment.assign(links, np.zeros(len(links)))

    for image, table in enumerate(strengths):
        own = chosen[chosen["image"] == image]
        best = max(table[range(3), columns].sum() for columns in permutations(range(4), 3))
        assert len(set(own["asked"])) == len(set(own["row"])) == len(own)
        assert own["strength"].sum() == pytest.approx(best)


@given(st.integers(0, 9), st.integers(0, 3000), st.integers(1, 20), st.integers(1, 500))
def test_the_top_scores_are_those_of_a_full_sort(seed, size, count, levels):
    scores = np.random.default_rng(seed).integers(-levels, levels, size).astype(float)
    ordered = sorted(np.flatnonzero(scores > 0), key=lambda place: -scores[place])

    assert candidates.top(scores, count).tolist() == ordered[:count]


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("person riding scooter", "a girl on a scooter", "a girl next to a scooter"),
        ("man holding flag", "a man waving a flag", "a man looking at a flag"),
        ("truck on road", "a truck driving down a road", "a truck near a road"),
        ("ducks on lake", "ducks in a lake", "ducks above a lake"),
        ("cat on box", "a cat sitting on a box", "a cat in a box"),
        ("men sitting at fire", "men sitting around a fire", "men running from a fire"),
        ("man walking on street", "a man walking down a street", "a man in a street"),
        ("toilet", "a white toilet", "a pot and a stool in a bathroom"),
        ("person", "a tall woman", "personal items"),
    ],
)
def test_strict_search_takes_what_implies_a_fact_and_no_more(searcher_of, query, right, wrong):
    hits = searcher_of({"right": [right], "wrong": [wrong]}).search(query, strict=True)

    assert names(hits) == ["right"]


@pytest.mark.parametrize(
    "query",
    [
        "un hombre montando a caballo",
        "Mann reitet Pferd",
        "un chat sur la table",
        "een hond op de bank",
        "мужчина на лошади",
        "骑马的男人",
    ],
)
def test_another_language_gets_a_note_and_no_hits(demo, query):
    (answer,) = demo.answers([query], Options())

    assert answer.hits == [] and "only English" in answer.note


@pytest.mark.parametrize("query", ["mna ridign hrose", "pikachu on a horse", "man riding hors"])
def test_typos_names_and_an_unfinished_word_are_still_english(demo, query):
    (answer,) = demo.answers([query], Options())

    assert "horse" in answer.hits[0].matches[0].description or "horse" in answer.corrected
    assert (answer.note is not None) == ("pikachu" in query)


@settings(max_examples=25)
@given(QUERIES.filter(lambda query: "or" not in query.split()))
def test_listing_every_match_skips_none(demo, query):
    assert demo.search(query, 1000, strict=True) == demo.search(
        query, 1000, strict=True, exhaustive=True
    )


def test_the_best_of_very_many_like_facts_is_matched(searcher_of):
    others = [f"a poodle and {number} hats" for number in range(100)]

    (hit,) = searcher_of({"a": [*others, "a dog"]}).search("dog")

    assert hit.matches[0].description == "a dog"


def test_the_prefilter_finds_a_fact_in_other_words(searcher_of):
    crowds = {
        f"{number}": [f"people in row {number}", "a group of people"] for number in range(4, 99)
    }

    hits = searcher_of(crowds | {"z": ["three men are wading"]}).search("three people", 1)

    assert names(hits) == ["z"]


@pytest.mark.parametrize(
    "call",
    [
        lambda searcher: searcher.search("cat", 2.5),
        lambda searcher: searcher.images(2.5),
        lambda searcher: searcher.like(None),
        lambda searcher: list(searcher.answers(["cat"], None)),
        lambda searcher: Options(require=("cat",)),
    ],
)
def test_an_argument_of_the_wrong_type_is_a_type_error(demo, call):
    with pytest.raises(TypeError, match=r"whole numbers|PathLike|Options|hold facts"):
        call(demo)
