import base64
import csv
import io
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import penman
import pytest
from conftest import MARKUP
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sgret import SceneGraph, export_index
from sgret.errors import InputError
from sgret.index.sources import DEMO, read_source
from sgret.parsing.training.corpora import read_examples
from sgret.views import documents
from sgret.views.drawing import draw

HORSE = DEMO.with_name("000000441442.jpg")


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "sgret", *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | variables):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
            while True:
                shown += terminal.read(1 << 16)
    return shown.decode()


@pytest.mark.parametrize(
    ("variables", "pieces"),
    [
        ({"TERM": "xterm-kitty"}, r"\x1b_G.*?;(.*?)\x1b\\"),
        ({"TERM": "xterm", "TERM_PROGRAM": "iTerm.app"}, r"\x1b]1337;File=.*?:(.*?)\a"),
    ],
)
def test_a_terminal_that_can_show_pictures_is_sent_one(sgret, gallery, variables, pieces):
    arguments = "query", "violet tram", "-k", 1, "--index", gallery

    sent = base64.b64decode("".join(re.findall(pieces, on_terminal(*arguments, **variables))))

    assert Image.open(io.BytesIO(sent)).getpixel((0, 0)) == (0, 0, 128)
    assert "\x1b" not in sgret(*arguments, env=os.environ | variables).stdout


def test_paths_alone_go_to_a_pipe(sgret, gallery):
    options = "--index", gallery, "--all"

    assert sgret("query", "man riding horse", "--paths", *options).stdout == f"{HORSE}\n"
    assert sgret("query", "man riding horse", "-0", *options).stdout == f"{HORSE}\0"
    missing = sgret("query", "clown", "--paths", *options)
    assert (missing.stdout, missing.stderr) == ("", "2 of the hits have no picture.\n")


def test_saved_results_have_the_pictures_and_keep_text_as_text(sgret, gallery, tmp_path):
    (tmp_path / "queries").write_text("violet tram\npenguin\n")
    for name in ("out.csv", "out.html", "out.png"):
        sgret("query", "--file", "queries", "-k", 1, "--index", gallery, "--save", name, check=True)

    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["image"] for row in rows] == ["street.png", MARKUP]
    assert rows[1]["description"] == f"'=a penguin {MARKUP}"
    page = (tmp_path / "out.html").read_text()
    assert page.count("<img") == page.count("data:image/jpeg") == 1 and "&lt;img src=x" in page
    assert Image.open(tmp_path / "out.png").getpixel((140, 176)) == (0, 0, 128)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.csv", "a.html"])
def test_saving_replaces_its_own_work_and_no_other(tmp_path, name):
    shutil.copy(HORSE, tmp_path / name)

    with pytest.raises(InputError, match="not saved results"):
        documents.save([("cat", [])], tmp_path / name)
    assert (tmp_path / name).read_bytes() == HORSE.read_bytes()
    (tmp_path / name).unlink()
    for _ in range(2):
        documents.save([("cat", [])], tmp_path / name)


def test_a_failed_export_leaves_the_earlier_file(sgret, tmp_path):
    (tmp_path / "out").write_text("earlier")

    assert sgret("export", "--out", "out").returncode == 1
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "earlier")]


def exported(index, form, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        export_index(file, index, form)
    return path


@pytest.mark.parametrize("form", ["factual", "visual-genome"])
def test_exported_graphs_are_read_back_as_they_were_parsed(gallery, parser, tmp_path, form):
    examples = read_examples(exported(gallery, form, tmp_path / "out"))

    assert len(examples) == sum(len(i.descriptions) for i in read_source(DEMO).images) + 6
    (chase,) = (each for each in examples if each.text == "a goat chasing a clown")
    assert SceneGraph.of(chase.facts) == parser.parse(chase.text).graph


@pytest.mark.parametrize("form", ["jsonl", "visual-genome"])
def test_an_export_is_a_source_with_its_boxes(gallery, tmp_path, form):
    images = read_source(exported(gallery, form, tmp_path / "out")).images

    assert len(images) == 90 and images[-1].name == "street.png"
    assert images[-1].descriptions[0].box == (100, 50, 200, 100)
    assert images[-1].path.is_file() == (form == "jsonl")


def test_json_lines_and_penman_come_from_the_command(sgret, gallery):
    last = json.loads(sgret("export", "--index", gallery).stdout.splitlines()[-1])
    amrs = penman.loads(sgret("export", "--format", "penman", "--index", gallery).stdout)

    assert last["captions"][0]["attributes"] == [["tram", "violet"]]
    assert amrs[-1].metadata == {"id": "street.png#1", "snt": "a lamp"}
    assert amrs[-1].instances()[0].target == "lamp"


def test_parse_draws_its_graph(sgret, tmp_path):
    sgret("parse", "a man riding a brown horse", "--svg", "graph.svg")

    labels = ElementTree.parse(tmp_path / "graph.svg").iterfind(".//{*}text")
    assert [label.text for label in labels] == ["man", "ride", "horse", "brown"]
    sgret("parse", "a street without cars", "--svg", "graph.svg")
    assert ">no car<" in (tmp_path / "graph.svg").read_text()


FIELDS = st.sampled_from(["a", "b", "c", "d", "e", "<&\x1b>", "long " * 20])


@given(st.lists(st.lists(FIELDS, min_size=1, max_size=3).map(tuple), max_size=12, unique=True))
def test_a_drawing_has_each_fact_once_and_no_overlap(facts):
    svg = ElementTree.fromstring(draw(facts))

    links = [node for node in svg.iterfind("*[@data-fact]") if node.get("class") != "object"]
    assert len(links) == sum(len(fields) > 1 for fields in facts)
    boxes = [
        [int(r.get(k)) for k in ("x", "y", "width", "height")] for r in svg.iterfind(".//{*}rect")
    ]
    assert all(
        x + w <= int(svg.get("width")) and y + h <= int(svg.get("height")) for x, y, w, h in boxes
    )
    for (x, y, w, h), (u, v, s, t) in combinations(boxes, 2):
        assert x + w <= u or u + s <= x or y + h <= v or v + t <= y


def test_the_shell_completes_commands_and_choices(sgret):
    def complete(line):
        place = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return sgret(env=os.environ | place | {"_SGRET_COMPLETE": "complete_bash"}).stdout.split()

    assert complete("sgret se") == ["serve"]
    assert complete("sgret export --format p") == ["penman"]
