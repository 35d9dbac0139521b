import gzip
import json
from dataclasses import replace
from random import Random

import pytest
from tiny_models import BART_TOKENS, bart, bart_tokenizer, t5

from sgret import Parser, SceneGraph
from sgret.errors import InputError, SourceError
from sgret.parsing.card import Card
from sgret.parsing.checkpoints.convert import convert
from sgret.parsing.graph import read_fields
from sgret.parsing.training.augment import Augmenter, swappable
from sgret.parsing.training.corpora import read_examples, write_examples
from sgret.parsing.training.examples import Example
from sgret.parsing.training.labelling import agrees
from sgret.parsing.training.pairs import pairs_of
from sgret.parsing.training.recipes import PRESETS, Recipe
from sgret.parsing.training.run import train


def example(text, graph="", amr=None):
    return Example(text, tuple(read_fields(graph)), amr)


# Labels that the shipped parser would not give, so that only the trained model can pass.
EXAMPLES = [
    example("a cat", "cat, soft", "(c / cat :mod (s / soft))"),
    example("two dogs", "dogs, near, tree", "(d / dog :quant 3)"),
]
CAT = example("a black cat, on a rug", "cat, black; cat, on, rug")


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5")
    for part in t5(decoder_layers=3):
        part.save_pretrained(folder)
    return Recipe(str(folder), epochs=2, batch=8, rate=0.1, augment=False, max_tokens=64)


def test_a_joint_model_learns_both_stages(recipe, tmp_path):
    scores = list(train(EXAMPLES * 200, tmp_path, recipe, dev=EXAMPLES))
    parse = Parser(tmp_path).parse("Two dogs")

    assert [(s["epoch"], s["tuple_f"], s["smatch"]) for s in scores][-1] == (2, 1, 1)
    assert (parse.amr, str(parse.graph)) == ("(d / dog :quant 3)", "dogs, near, tree")
    assert Parser(tmp_path, use_amr=False).parse("two dogs").graph == parse.graph
    config = json.loads((tmp_path / "checkpoint" / "config.json").read_text())
    assert (config["num_decoder_layers"], config["vocab_size"] < 100) == (2, True)


def test_two_stages_are_trained_apart_and_joined(recipe, tmp_path):
    first, second, joined = (tmp_path / name for name in ("first", "second", "joined"))
    list(train(EXAMPLES * 200, first, replace(recipe, task="amr")))
    paper = replace(recipe, task="graph", reads="amr", linearization="bfs")
    texts = [replace(each, amr=None) for each in EXAMPLES]
    list(train(texts * 200, second, paper, first_stage=first))
    convert(second, joined, first_stage=first, precision="float32")

    assert Parser(first).parse("two dogs").amr == "(d / dog :quant 3)"
    for folder in (second, joined):
        parse = Parser(folder).parse("two dogs")
        assert (parse.amr, str(parse.graph)) == ("(d / dog :quant 3)", "dogs, near, tree")
    assert len({Parser(folder).identity for folder in (first, second, joined)}) == 3
    with pytest.raises(InputError, match="reads only AMR"):
        Parser(second, use_amr=False)


def test_the_command_trains_a_bart_by_the_papers_preset(sgret, tmp_path):
    bart_tokenizer(tmp_path / "bart")
    bart(len(BART_TOKENS)).save_pretrained(tmp_path / "bart")
    write_examples(tmp_path / "data.tsv", [replace(each, amr=None) for each in EXAMPLES] * 160)
    options = "--preset paper --base bart --rate 0.003 --epochs 10 --dev data.tsv --json"

    result = sgret("train", "data.tsv", "--out", "run", *options.split())

    assert json.loads(result.stdout.splitlines()[-1])["tuple_f"] == 1
    assert '"graph": "cat, soft"' in sgret("parse", "a cat", "--parser", "run", "--json").stdout
    run = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (run["optimizer"], run["batch"], run["linearization"]) == ("adafactor", 16, "dfs")


@pytest.mark.parametrize("preset", ["small", "paper"])
def test_a_resumed_run_gives_the_weights_of_an_unbroken_one(recipe, tmp_path, preset):
    recipe = replace(PRESETS[preset], base=recipe.base, epochs=3, batch=4, dropout=0.1, rate=0.01)
    whole, broken, other = (tmp_path / name for name in ("whole", "broken", "other"))
    list(train(EXAMPLES * 8, whole, recipe))
    list(train(EXAMPLES * 8, other, replace(recipe, seed=1)))
    stopped = train(EXAMPLES * 8, broken, recipe)
    next(stopped), next(stopped), stopped.close()

    assert [scores["epoch"] for scores in train(EXAMPLES * 8, broken, recipe)] == [2, 3]
    assert Parser(broken).identity == Parser(whole).identity != Parser(other).identity
    assert list(train(EXAMPLES * 8, broken, recipe)) == []
    with pytest.raises(InputError, match="another rate, data"):
        next(train(EXAMPLES, broken, replace(recipe, rate=1)))


def test_training_refuses_a_used_folder_and_data_without_labels(recipe, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")

    with pytest.raises(InputError, match="not a training run"):
        next(train(EXAMPLES, tmp_path, recipe))
    with pytest.raises(SourceError, match="No example has a scene graph"):
        next(train([example("a cat")], tmp_path / "new", recipe))
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    "content",
    [
        'id,caption,scene_graph\n7,"A black cat, on a rug .","(cat, on, rug) , (cat, is, black)"',
        '\ufeffText;Graph\r\n\r\n"A black cat, on a rug";"cat, black; cat, on, rug"\r\n;\r\n',
        "# My labels\n\ngraph\ttext\ncat, black; Cat, on, rug\ta black cat, on a rug\n",
        "a black cat, on a rug\tcat, black; cat, on, rug\n",
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "data").write_text(content, encoding="utf-8", newline="")
    (tmp_path / "data.gz").write_bytes(gzip.compress(content.lstrip("\ufeff").encode("utf-16")))

    assert read_examples(tmp_path / "data") == read_examples(tmp_path / "data.gz") == [CAT]


def test_penman_and_written_tables_are_read(tmp_path):
    (tmp_path / "amr").write_text(
        "# A release\n\n# ::id 1\n# ::snt A cat.\n(x / cat\n :mod (y / soft))"
    )
    write_examples(tmp_path / "table.csv", [*EXAMPLES, CAT])

    assert read_examples(tmp_path / "amr") == [replace(EXAMPLES[0], facts=())]
    assert read_examples(tmp_path / "table.csv") == [*EXAMPLES, CAT]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(c / cat)", "line 1: The graph has no `# ::snt`"),
        ("# ::snt a\n(c / cat :mod (", "line 2"),
        ("# ::snt a\n(c / cat))\n# ::snt b\n(d / dog)", "line 2"),
        ("text,graph\na cat,cat, black\n", "line 2: The row has more cells"),
        ("text\tgraph\na cat\ta, b, c, d\n", "line 2: Each fact needs"),
        ("text\tamr\na cat\t(c / cat\n", "line 2: Not a PENMAN"),
        ("text,graph\n", "no examples"),
        ("id,graph\n1,cat\n", "no column named `text`"),
    ],
)
def test_a_bad_training_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "data").write_text(content)

    with pytest.raises(SourceError, match=message):
        read_examples(tmp_path / "data")


def test_the_papers_splits_follow_coco_and_only_training_loses_unmentioned_facts(sgret, tmp_path):
    objects = [{"object_id": 1, "name": "cats"}, {"object_id": 2, "names": ["rug"]}]
    on = {"subject_id": 1, "predicate": "ON", "object_id": 2}
    regions = [{"phrase": "Black cat", "objects": objects, "relationships": [on]}]
    files = {
        "region_graphs": [{"image_id": n, "regions": regions * n} for n in (1, 2, 3)],
        "attributes": [{"attributes": [{"object_id": 1, "attributes": ["black ", "old"]}]}],
        "image_data": [{"image_id": n, "coco_id": c} for n, c in ((1, 10), (2, 20), (3, None))],
        "train2014": {"images": [{"id": 20}, {"id": 3}]},
        "val2014": {"images": [{"id": 10}]},
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))

    sgret("split", ".", "--train", "train2014.json", "--test", "val2014.json", "--out", "splits")

    assert read_examples(tmp_path / "splits/train.tsv") == [example("black cat", "cats, black")] * 2
    (tested,) = read_examples(tmp_path / "splits/test.tsv")
    assert set(tested.facts) == {("cats", "black"), ("cats", "old"), ("cats", "on", "rug")}


def test_real_region_graphs_are_read(data):
    path = data / "visual-genome" / "region_graphs.json"
    graphs = {e.text: SceneGraph.of(e.facts) for e in read_examples(path, training=True)}

    assert not graphs["shade is along the street"].relations  # Its graph says "on".
    assert ("clock", "green") in graphs["the clock is green in colour"].attributes


def test_labelling_keeps_given_labels_and_drops_what_it_cannot_cover(sgret, tmp_path):
    given = [EXAMPLES[0], example("a red bus", "bus, crimson"), example("a dog on a rug")]
    write_examples(tmp_path / "in.tsv", [*given, example("a cat. a dog")])

    result = sgret("label", "in.tsv", "--out", "out.tsv")

    assert "Wrote 3 of 4" in result.stdout
    assert read_examples(tmp_path / "out.tsv") == [
        EXAMPLES[0],
        example("a red bus", "bus, crimson", "(b / bus :mod (r / red))"),
        example("a dog on a rug", "dog, on, rug", "(d / dog :location (r / rug))"),
    ]
    assert "already exists" in sgret("label", "in.tsv", "--out", "out.tsv").stderr


@pytest.mark.parametrize(
    ("amr", "expected"),
    [
        ("(p / pier :part (b / boat :polarity -))", True),
        ("(p / pier :part (b / boat))", False),
        ("(p / pier :polarity -)", False),
        ("(p / pier :part (b / boat :polarity - :mod (r / red)))", False),
    ],
)
def test_an_amr_must_agree_with_its_text(amr, expected):
    assert agrees(amr, SceneGraph.read("pier, with, boats"), "a pier without boats") == expected


def test_a_swapped_noun_changes_throughout():
    original = example("the dogs by a dogma", "dogs, by, dogma", "(d / dog :location (x / dogma))")
    pair, augmenter = pairs_of(original, Card())[0], Augmenter(["cat"])
    varied = {augmenter.vary(pair, swappable(original), Random(seed)) for seed in range(300)}

    assert len(varied) > 20
    assert any(given and "location" not in given for *_, given in varied)
    for source, target, _, given in varied:
        plural, _, other = (word for word in source.split()[1:] if word not in ("the", "a"))
        amr = given or f"{plural[:-1]} :location {other} |"
        assert target == f"{amr} {plural}, by, {other}"
