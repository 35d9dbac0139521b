"""The manual's examples, run as they are written."""

import gzip
import json
import re
import shlex
import shutil
from contextlib import suppress

import httpx2
import pytest
import typer
from conftest import ROOT
from PIL import Image
from typer.testing import CliRunner

from sgret.cli import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
QUICK = ("index", "query", "parse", "export")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """Yield each `sgret` command's arguments, up to any pipe."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        for part in line.split("&&"):
            words = shlex.split(part.partition(" | ")[0], comments=True)
            if words[:1] == ["sgret"]:
                yield words[1:]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    exec("\n".join(blocks(page, "python")), {})

    assert "000000441442.jpg" in capsys.readouterr().out


def test_the_quick_commands_run(tmp_path, monkeypatch, demo_index):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo_index, "sgret-index")
    for folder in ("Pictures", "photos"):
        (tmp_path / folder).mkdir()
        Image.new("RGB", (8, 8)).save(f"{folder}/a.jpg")
    files = {
        "Pictures/a.txt": "a red bus",
        "captions.csv": "image,caption\na.jpg,a cat\n",
        "queries.txt": "cat\n",
        "region_descriptions.json.zip": json.dumps([{"id": 1, "regions": [{"phrase": "a car"}]}]),
        "paragraphs_v1.json.zip": json.dumps([{"image_id": 1, "paragraph": "A street."}]),
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
    quick = [
        [word.replace("~/", "") for word in words]
        for page in PAGES
        for words in commands(page)
        if words[0] in QUICK and not re.search(r"\[|--(cluster|device|parser)", " ".join(words))
    ]

    results = {" ".join(words): CliRunner().invoke(app, words).exception for words in quick}

    assert len(results) > 15 and {line: error for line, error in results.items() if error} == {}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_has_the_options_shown_and_every_link_a_target(page):
    known = typer.main.get_command(app).commands
    for name, *words in commands(page):
        options = {option for parameter in known[name].params for option in parameter.opts}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= options
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        with suppress(UnicodeDecodeError):
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in ("", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings))


def test_the_http_examples_run(site):
    paths = re.findall(r"\| `/(api/\S+)` \|", (ROOT / "docs/serving.md").read_text("utf-8"))

    assert [httpx2.get(site + path, trust_env=False).status_code for path in paths] == [200] * 6
