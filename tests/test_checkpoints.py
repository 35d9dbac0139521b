"""Each outside loader, on a tiny model that is saved in its project's layout."""

import json
import os

import pytest
import torch
from tiny_models import BART_TOKENS, bart, bart_tokenizer, memorise, t5

from sgret import Parser
from sgret.errors import InputError, ModelError
from sgret.parsing.card import SHIPPED
from sgret.parsing.checkpoints.convert import convert

TEXTS = ["a cat washing itself", "two dogs"]
AMRS = ["(w / wash-01 :ARG0 (c / cat) :ARG1 c)", "(d / dog :quant 2)"]
VOCABULARY = {
    "predicates.txt": "wash-01 900\nrare-01 4\ncat 5\n",
    "additions.txt": "-20\n:ARG0\n:ARG1\n:quant\n-20\n(\n)\n",
    "recategorizations.txt": "PERSON\n_2\n_2\n",
}
# No rare-01, and each repeat where it last stands.
ADDED = "Ġwash-01 Ġcat Ġ:ARG0 Ġ:ARG1 Ġ:quant -20 Ġ( Ġ) ĠPERSON _2".split()  # noqa: SIM905
MARKS = "Ġ<pointer> Ġ<stop> Ġ<lit> Ġ</lit> Ġ<backr:src:XXX> Ġ<backr:trg:XXX>".split()  # noqa: SIM905
OUTPUTS = [
    "Ġ( Ġ<pointer:0> Ġwash-01 Ġ:ARG0 Ġ( Ġ<pointer:1> Ġcat Ġ) Ġ:ARG1 Ġ<pointer:1> Ġ)",
    "Ġ( Ġ<pointer:0> Ġ d o g Ġ:quant Ġ 2 Ġ)",
]


def amrs(folder):
    return [parse.amr for parse in Parser(folder).parse_all(TEXTS)]


def pointer_model(folder, pointers, extra, start, end, after=()):
    tokens = [*BART_TOKENS, *ADDED, *(f"Ġ<pointer:{n}>" for n in range(pointers)), *MARKS, *extra]
    encode = bart_tokenizer(folder).encode
    pairs = [
        (
            [*encode(f" {text}"), *map(tokens.index, after)],
            [*map(tokens.index, [*out.split(), end])],
        )
        for text, out in zip(TEXTS, OUTPUTS, strict=True)
    ]
    return memorise(bart(len(tokens)), tokens.index(start), pairs), tokens


@pytest.fixture(scope="module")
def spring_weights(tmp_path_factory):
    state = pointer_model(tmp_path_factory.mktemp("bart"), 512, [], "<s>", "</s>")[0].state_dict()
    del state["lm_head.weight"]
    return state | {f"model.decoder.pointer_{x}.weight": torch.ones(64, 64) for x in "qk"}


@pytest.fixture
def spring(tmp_path, spring_weights):
    """The weights, and a copy of the repository with the vocabulary."""
    bart_tokenizer(tmp_path / "spring")
    torch.save({"model": spring_weights, "optimizer": {}}, tmp_path / "spring" / "AMR3.parsing.pt")
    (tmp_path / "repository/data/vocab").mkdir(parents=True)
    for name, text in VOCABULARY.items():
        (tmp_path / "repository/data/vocab" / name).write_text(text)
    return tmp_path / "spring" / "AMR3.parsing.pt", tmp_path / "repository"


@pytest.fixture(scope="module")
def factual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factual")
    model, tokenizer = t5()
    graphs = {
        "a black cat on a table": "( cat , is , black )",
        "dogs": "( dog , v:chase , dog:1 )",
    }
    encode = tokenizer.encode
    pairs = [(encode(f"Generate Scene Graph: {text}"), encode(g)) for text, g in graphs.items()]
    memorise(model, 0, pairs).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_spring_writes_the_amr_and_the_shipped_parser_the_graph(spring, tmp_path):
    convert(spring[0], tmp_path / "out", vocabulary=spring[1])

    assert amrs(tmp_path / "out") == AMRS
    assert str(Parser(tmp_path / "out").parse("two dogs").graph) == "dogs, 2"


def test_spring_needs_the_vocabulary_that_it_was_trained_with(spring, tmp_path):
    with pytest.raises(ModelError, match=r"needs predicates\.txt"):
        Parser(spring[0])
    (spring[1] / "data/vocab/recategorizations.txt").write_text("PERSON\n")
    with pytest.raises(ModelError, match="has 789 tokens, but its vocabulary files give 788"):
        convert(spring[0], tmp_path / "out", vocabulary=spring[1])
    assert not (tmp_path / "out").exists()


def test_amrlibs_spring(spring):
    folder = spring[0].parent
    spring[1].rename(folder / "resources")
    meta = {"inference_module": ".parse_spring.inference", "model_fn": spring[0].name}
    (folder / "amrlib_meta.json").write_text(json.dumps(meta))
    (folder / "config.json").write_text('{"model": "facebook/bart-large"}')

    assert amrs(folder) == AMRS


def test_amrbart(tmp_path):
    marks = ["<AMR>", "</AMR>"]
    model, tokens = pointer_model(tmp_path, 151, marks, *marks, ["<AMR>", "<mask>", "</AMR>"])
    model.save_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "AMRBartTokenizer"}')
    (tmp_path / "additional-tokens.json").write_text(
        json.dumps(["-20", "a", *tokens[len(BART_TOKENS) :]])
    )

    assert amrs(tmp_path) == AMRS


def test_amrlibs_transformers_models(tmp_path):
    encode = bart_tokenizer(tmp_path / "base").encode
    bart(4).config.save_pretrained(tmp_path / "base")
    outputs = ["( wash-01 :ARG0 ( cat ) :ARG1 cat )", "( dog_0 :quant 2 )"]
    pairs = [(encode(text), encode(output)) for text, output in zip(TEXTS, outputs, strict=True)]
    model = memorise(bart(len(BART_TOKENS)), 2, pairs)
    task = {"max_in_len": 100, "max_out_len": 99, "model_name_or_path": str(tmp_path / "base")}
    model.config.task_specific_params = {"parse_amr": task}
    model.save_pretrained(folder := tmp_path / "model")
    (folder / "amrlib_meta.json").write_text('{"inference_module": ".parse_xfm.inference"}')

    assert amrs(folder) == AMRS


def test_a_factual_parser_is_whole_and_is_converted_once(factual, sgret):
    first, second = (sgret("parse", "--parser", factual, "--json", "dogs") for _ in range(2))

    assert json.loads(first.stdout)["graph"] == "dog, chase, dog:1"
    assert (json.loads(first.stdout)["amr"], second.stdout) == (None, first.stdout)
    assert "Converted" not in second.stderr
    assert str(Parser(factual).parse("A black cat on a table.").graph) == "cat, black"


def test_a_factual_parser_neither_takes_nor_is_a_first_stage(factual, sgret, tmp_path):
    with pytest.raises(InputError, match="takes no first stage"):
        convert(factual, tmp_path / "out", first_stage=SHIPPED)
    assert "no AMR" in sgret("convert", SHIPPED, "out", "--first-stage", factual).stderr


def test_a_t5_that_is_no_parser_is_refused(tmp_path):
    for part in t5():
        part.save_pretrained(tmp_path)

    with pytest.raises(ModelError, match="does not write FACTUAL's scene graphs"):
        Parser(tmp_path)


@pytest.mark.parametrize("name", ["model.pt", "pytorch_model.bin"])
def test_pickled_code_is_never_run(spring, tmp_path, name):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = spring[1]
    torch.save({"model": Trap()}, folder / name)
    if name.endswith(".bin"):
        t5()[0].config.save_pretrained(folder)

    with pytest.raises(ModelError, match="Cannot load"):
        Parser(folder)
    assert not (tmp_path / "ran").exists()


def test_what_is_no_parser_is_named(tmp_path):
    with pytest.raises(ModelError, match="There is no parser at"):
        Parser(tmp_path / "nowhere")
    with pytest.raises(ModelError, match="is not a parser"):
        Parser(tmp_path)
