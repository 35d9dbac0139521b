"""The kinds of sentence that trip parsers up, and the checks that measure them."""

import pytest

from sgret import SceneGraph
from sgret.benchmarks.captions import copied, faithfulness, unseen_nouns
from sgret.benchmarks.constructions import Case, construction_scores, faults
from sgret.parsing.coverage import content_nouns, invented, lost
from sgret.parsing.parser import Parse, Sentence
from sgret.progress import silent

CASES = [
    ("a van parked in front of a bakery", "van, park in front of, bakery", "front"),
    (
        "jars on a shelf next to a clock in a pantry",
        "jars, on, shelf; jars/shelf, next to, clock; jars/shelf/clock, in, pantry",
    ),
    ("a teal and white awning", "awning, teal; awning, white"),
    ("a girl with a kite and a bucket", "girl, with, kite; girl, with, bucket"),
    ("a tray of figs, plums and dates", "tray; figs; plums; dates"),
    ("a chef stands at a stove and stirs a pot", "chef, stand at, stove; chef, stir, pot"),
    ("two foxes facing each other in the snow", "foxes, 2; foxes, *, snow", "other; each other"),
    ("a bench with a pigeon on it", "pigeon, on, bench", "it"),
    ("a fire hydrant by a bus stop", "fire hydrant, by, bus stop", "fire; bus"),
    ("the soup looks hot", "soup, hot"),
    ("a ladle and a whisk lie beside a bowl", "ladle, *, bowl; whisk, *, bowl"),
    ("a pier without boats", "pier", "", "boat"),
    ("A gull lands. A boy drops a chip.", "gull, landing; boy, drop, chip"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_the_facts_of_each_kind_are_found(parser, case):
    assert faults(Case("", *case), parser.parse(case[0])) == []


def test_each_kind_holds_over_many_sentences(parser):
    scores = construction_scores(parser, "dev")

    assert len(scores) == 13
    assert {kind: share for kind, share in scores.items() if share < 0.8} == {}


def test_a_wrong_parse_has_faults():
    sentence = Sentence("", "(p / pier :polarity -)", SceneGraph.read("boats, by, pier; front"))
    case = Case("", "", "pier, *, boats; boat, near/by, pier", "front", "boat")

    assert faults(case, Parse("", (sentence,))) == [
        "lacks (pier, *, boats)",
        "has front",
        "negates pier",
    ]


def test_lost_nouns_and_invented_objects_are_counted():
    text = "a picture of two guys with surf boards and a kite"
    graph = SceneGraph.read("people, 2; people, with, surfboard")

    assert (lost(content_nouns(text), text, graph), invented(text, graph)) == (
        ["guys", "kite"],
        ["people"],
    )


def test_unseen_nouns_are_copied(parser):
    assert copied(parser, unseen_nouns("dev")[:400]) >= 0.99


def test_long_captions_keep_their_nouns(data, parser):
    lines = (data / "flickr30k/val.token").read_text().lower().splitlines()
    texts = [text for line in lines[:1000] if len((text := line.split("\t")[1]).split()) >= 12]

    found = faithfulness(parser, texts, silent)

    assert found["nouns kept"] >= 0.95
    assert found["objects invented"] < 0.01
