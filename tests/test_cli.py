import json
import subprocess
import sys

import pytest

PETS = {"a.jpg": ["a cat on a table", "black cat"], "b.jpg": ["a dog on a couch"]}


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_three_commands_work_in_an_empty_folder(sgret):
    indexed = sgret("index")
    found = sgret("query", "man riding horse")
    measured = sgret("bench", "--split", "test")

    assert "bundled demo" in indexed.stdout
    assert "/s" in indexed.stderr and "left" in indexed.stderr
    assert " 1. 000000441442.jpg" in found.stdout
    assert "(man, ride, horse)" in found.stdout
    assert "a man is riding a brown horse down a green field" in found.stdout
    for expected in ("demo", "stand-in", "R@1", "R@5", "R@10", "paper", "bm25"):
        assert expected in measured.stdout


def test_parse_prints_the_fixed_fields(sgret):
    (line,) = json_lines(sgret("parse", "a man riding brown horses", "--json"))

    assert line["text"] == "a man riding brown horses"
    assert line["amr"].startswith("(r / ride-01 ")
    assert sorted(line["objects"]) == ["horses", "man"]
    assert line["attributes"] == [["horses", "brown"]]
    assert line["relations"] == [["man", "ride", "horses"]]


def test_parse_is_readable(sgret):
    shown = sgret("parse", "cat", "on", "table").stdout

    assert "(c / cat" in shown and "(cat, on, table)" in shown


def test_a_file_gives_one_line_for_each_line_and_carries_on(sgret, write_source, tmp_path):
    sgret("index", write_source(PETS))
    (tmp_path / "a.jpg").touch()
    lines = ["cat on table", "", "zebra", "x" * 100_001, "dog"]
    (tmp_path / "lines.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    answers = json_lines(sgret("query", "--file", "lines.txt", "--scorer", "paper", "--json"))
    parses = json_lines(sgret("parse", "--file", "-", "--json", input="\n".join(lines) + "\n"))

    assert [a["query"] for a in answers] == [p["text"] for p in parses] == lines
    for results in (answers, parses):
        assert ["error" in result for result in results] == [False, True, False, True, False]
    assert [[hit["image"] for hit in a["hits"]] for a in answers] == [
        ["a.jpg"],
        [],
        [],
        [],
        ["b.jpg"],
    ]
    assert answers[0]["hits"][0]["score"] == 6 / 7
    assert answers[0]["hits"][0]["path"] == str(tmp_path / "a.jpg")
    assert "path" not in answers[4]["hits"][0]
    assert parses[1]["objects"] == parses[1]["attributes"] == parses[1]["relations"] == []


def test_graph_strict_and_like_queries(sgret, demo_index):
    options = "--index", demo_index, "--json"

    (strict,) = json_lines(sgret("query", "--graph", "man, ride, horse", "--strict", *options))
    (like,) = json_lines(sgret("query", "--like", "000000441442.jpg", "-k", 1, *options))

    assert [hit["image"] for hit in strict["hits"]] == ["000000441442.jpg"]
    assert [hit["image"] for hit in like["hits"]] == ["000000191288.jpg"]


def test_no_match_says_so_and_succeeds(sgret, demo_index):
    result = sgret("query", "xyzzy", "--index", demo_index)

    assert (result.returncode, "No match" in result.stdout) == (0, True)


def test_users_text_stays_text_and_is_not_cut(sgret, write_source):
    caption = "[bold]a cat[/red] \x1b]0;title\x07 " + "and a small dog " * 20 + "END"
    sgret("index", write_source({"\x1b[2J.jpg": [caption]}))

    shown = sgret("query", "cat").stdout

    assert "\x1b" not in shown and "\x07" not in shown
    assert r"\x1b[2J.jpg" in shown and "[bold]a cat[/red]" in shown and "END" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "absent.jsonl"], "absent.jsonl: No such file"),
        (["index", "empty.jsonl"], "empty.jsonl is empty"),
        (["index", "cut.jsonl"], "cut short"),
        (["index", "cut.jsonl", "--images", "nowhere"], "nowhere does not exist"),
        (["index", "--images", "."], "needs the source"),
        (["query", "cat"], "no finished index"),
        (["query", ""], "query is empty"),
        (["query"], "Give either"),
        (["query", "cat", "-k", "0"], "at least 1"),
        (["query", "--graph", "a, b, c, d"], "Cannot read 'a, b, c, d'"),
        (["query", "--file", "absent.txt"], "absent.txt: No such file"),
        (["parse", " "], "text is empty"),
        (["parse", "🐕"], "no scene graph"),
        (["bench", "--dataset", "coco"], "SGRET_DATA"),
        (["bench", "--protocol", "paper"], "human graphs"),
        (["convert", ".", "out"], "not a parser"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(sgret, tmp_path, arguments, cause):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "cut.jsonl").write_text('{"file_name": "a.jpg", "capt')

    result = sgret(*arguments)

    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "sgret-index").exists()


def test_help_loads_no_model_runtime():
    script = "import sys, sgret.cli; print({'faiss', 'ctranslate2', 'numpy'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
