"""An index and the parser that built it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sgret import Parser, Searcher, build_index
from sgret.errors import ModelError
from sgret.parsing.card import SHIPPED

SOURCE = {"a.jpg": ["a cat on a table", "black cat"]}


@pytest.fixture
def old(tmp_path):
    """An index that an earlier shipped parser built, with a mistake that the present one avoids."""
    folder = tmp_path / "old"
    shutil.unpack_archive(Path(__file__).with_name("index-format-1.zip"), folder)
    with closing(sqlite3.connect(folder / "index.sqlite")) as db, db:
        db.execute("UPDATE parses SET graph = 'cat, white' WHERE text = 'black cat'")
    return folder


@pytest.fixture
def own_parser(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "own")
    card = json.loads((folder / "parser.json").read_text())
    (folder / "parser.json").write_text(json.dumps(card | {"sha256": "f" * 64}))
    return folder


def black_cats(searcher):
    hits = searcher.search("black cat", scorer="paper", strict=True, exhaustive=True)
    return [hit.image for hit in hits]


def test_an_old_index_answers_and_indexing_parses_it_again(old, sgret):
    before = sgret("query", "red car", "--index", old)
    with Searcher.open(old) as searcher:
        assert black_cats(searcher) == []
        assert "parsed again" in sgret("index", "--index", old).stdout
        assert black_cats(searcher) == ["a.jpg"]
        assert searcher.search("red car", strict=True)[0].matches[0].box == (1, 2, 30, 40)
    after = sgret("query", "red car", "--index", old)

    assert ("b.jpg" in before.stdout, "earlier parser" in before.stderr) == (True, True)
    assert ("b.jpg" in after.stdout, after.stderr) == (True, "")
    assert not build_index(index=old).reparsed


def test_parsing_again_changes_nothing_until_it_ends_and_keeps_its_work(old):
    def interrupt(stage, done, total):
        if stage == "Encoding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index(index=old, progress=interrupt)
    with Searcher.open(old) as searcher:
        assert black_cats(searcher) == []
        to_do = {}
        assert build_index(index=old, progress=lambda s, _, n: to_do.update({s: n})).reparsed
        assert (to_do["Parsing"], black_cats(searcher)) == (0, ["a.jpg"])


def test_a_parser_that_is_not_the_indexs_own_is_refused(old, own_parser, sgret):
    for command in (["index"], ["query", "cat"], ["query", "--graph", "cat"]):
        result = sgret(*command, "--index", old, "--parser", own_parser)
        assert (result.returncode, "was built with parser dc4da" in result.stderr) == (1, True)
    with pytest.raises(ModelError, match="was built with parser"):
        build_index(index=old, parser=SHIPPED)


def test_an_index_keeps_to_its_own_parser(own_parser, write_source, tmp_path, monkeypatch):
    folder, used = tmp_path / "index", []
    build_index(write_source(SOURCE), folder, parser=own_parser)
    parse = Parser.parse_step
    monkeypatch.setattr(
        Parser, "parse_step", lambda p, *more: used.append(p.identity) or parse(p, *more)
    )

    assert not build_index(write_source({"b.jpg": ["a dog"]}), folder).reparsed
    assert black_cats(Searcher.open(folder)) == ["a.jpg"]
    moved = own_parser.rename(tmp_path / "moved")
    with pytest.raises(ModelError, match="which is gone"):
        build_index(index=folder)
    assert black_cats(Searcher.open(folder, parser=moved)) == ["a.jpg"]
    assert set(used) == {"f" * 64}
