import gc
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from sgret import Searcher, build_index, index_info
from sgret.errors import InputError, ModelError, SourceError, StorageError
from sgret.index import store
from sgret.index.encoder import Encoder
from sgret.index.sources import DEMO
from sgret.parsing.model import Model

PETS = {"a.jpg": ["a cat on a table", "black cat"], "b.jpg": ["a dog on a couch"]}


def names(hits):
    return [hit.image for hit in hits]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "sgret-index"


def test_indexing_again_adds_and_replaces_and_removes_nothing(searcher_of, write_source, folder):
    searcher = searcher_of(PETS)

    report = build_index(write_source({"b.jpg": ["a red bus"], "c.jpg": ["a zebra"]}), folder)

    assert (report.added, report.replaced, report.unchanged, report.total_images) == (1, 1, 0, 3)
    found = {q: names(searcher.search(q, scorer="paper")) for q in ("cat", "dog", "bus", "zebra")}
    assert found == {"cat": ["a.jpg"], "dog": [], "bus": ["b.jpg"], "zebra": ["c.jpg"]}


def test_an_unchanged_source_is_not_parsed_again(write_source, folder, monkeypatch):
    build_index(write_source(PETS), folder)
    monkeypatch.delattr(Model, "generate")

    assert build_index(write_source(PETS), folder).unchanged == 2


def test_an_updated_index_agrees_with_a_fresh_one_in_any_order(write_source, tmp_path):
    final = PETS | {"c.jpg": ["two cats under a table"]}
    build_index(write_source({"c.jpg": ["a bus"], "b.jpg": PETS["b.jpg"]}), tmp_path / "updated")
    build_index(write_source(dict(reversed(final.items()))), tmp_path / "updated")
    build_index(write_source(final), tmp_path / "fresh")

    with Searcher.open(tmp_path / "updated") as updated, Searcher.open(tmp_path / "fresh") as fresh:
        assert updated.search("cat on a couch") == fresh.search("cat on a couch") != []


def test_no_source_never_adds_the_demo_to_an_existing_index(searcher_of, folder):
    searcher_of(PETS)

    report = build_index(index=folder)

    assert (report.demo, report.total_images) == (False, 2)


def test_a_description_that_fails_to_parse_is_reported_and_found_by_its_words(write_source, folder):
    report = build_index(write_source(PETS | {"c.jpg": ["кошка на столе"], "d.jpg": []}), folder)

    assert (report.unparsed, report.undescribed) == ((("c.jpg", "кошка на столе"),), ("d.jpg",))
    with Searcher.open(folder) as searcher:
        (hit,) = searcher.search("Кошка")
    assert (hit.image, hit.matches[0].description) == ("c.jpg", "кошка на столе")


def test_an_index_with_no_words_at_all_answers_nothing(searcher_of):
    searcher = searcher_of({"a.jpg": ["..."]})

    assert searcher.search("cat") == searcher.search("cat", scorer="paper") == []


def test_pictures_are_found_in_their_folder_and_remembered(write_source, folder, tmp_path):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "a.jpg").touch()
    build_index(write_source(PETS), folder, images=tmp_path / "pictures")
    build_index(write_source(PETS), folder)

    with Searcher.open(folder) as searcher:
        paths = {hit.image: hit.path for hit in searcher.search("cat and dog")}
    assert paths == {"a.jpg": tmp_path / "pictures" / "a.jpg", "b.jpg": None}


@pytest.mark.parametrize("pictures", [("home", "zoo"), ("home",)])
def test_another_sources_image_of_the_same_name_replaces_nothing(write_source, folder, pictures):
    for album, caption in (("home", "a cat"), ("zoo", "a zebra")):
        source = write_source({"1.jpg": [caption]}, f"{album}/captions.jsonl")
        if album in pictures:
            source.with_name("1.jpg").write_text(album)
        report = build_index(source, folder)

    assert (report.added, report.total_images) == (1, 2)
    with Searcher.open(folder) as searcher, pytest.raises(InputError, match="Several images"):
        searcher.like("1.jpg")


@pytest.mark.parametrize("name", ["notes.txt", "index.sqlite"])
def test_a_folder_that_is_not_an_index_is_left_alone(write_source, folder, name):
    folder.mkdir()
    (folder / name).write_text("my only copy of something")
    before = contents(folder)

    with pytest.raises(StorageError, match="not an"):
        build_index(write_source(PETS), folder)
    assert contents(folder) == before


def test_another_programs_database_is_left_alone(write_source, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "index.sqlite")) as db:
        db.execute("CREATE TABLE mine (x)")
    before = contents(folder)

    with pytest.raises(StorageError, match="not an sgret index"):
        build_index(write_source(PETS), folder)
    assert contents(folder) == before


def test_a_bad_source_creates_nothing(tmp_path, folder):
    with pytest.raises(SourceError, match="No such file"):
        build_index(tmp_path / "absent.jsonl", folder)
    assert not folder.exists()


@pytest.mark.parametrize("victim", ["segments._write", "segments.Memo.finish", "tables.os.fsync"])
def test_a_killed_build_leaves_the_previous_index_whole(searcher_of, write_source, folder, victim):
    before = searcher_of(PETS).search("cat")
    source = write_source({"a.jpg": ["a red bus"]})
    script = (
        "import os, sys; from sgret.index import build, segments, tables;"
        f"{victim} = lambda *_: os._exit(9); build.build_index(*sys.argv[1:])"
    )

    assert subprocess.run([sys.executable, "-c", script, source, folder]).returncode == 9

    with Searcher.open(folder) as searcher:
        assert searcher.search("cat") == before
        build_index(source, folder)
        assert names(searcher.search("bus")) == ["a.jpg"]
    assert len(list(folder.glob("tables-*"))) == 1


def test_an_unfinished_first_build_is_not_turned_into_the_demo(write_source, folder):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index(write_source(PETS), folder, progress=interrupt)

    with pytest.raises(StorageError, match="no finished index"):
        Searcher.open(folder)
    with pytest.raises(StorageError, match=r"Resume it with .*captions\.jsonl"):
        build_index(index=folder)


def test_a_second_writer_is_told_to_wait(write_source, folder):
    with store.writer(folder), pytest.raises(StorageError, match="Another process is writing"):
        build_index(write_source(PETS), folder)


def test_threads_get_whole_answers_while_the_index_changes(searcher_of, write_source, folder):
    searcher = searcher_of(PETS)

    def update():
        for number in range(3):
            build_index(write_source({"a.jpg": [*["a bus"] * number, "black cat"]}), folder)

    def ask(_):
        return searcher.search("black cat")[0].matches[0].description

    with ThreadPoolExecutor(3) as pool:
        writing, answers = pool.submit(update), set()
        while not writing.done():
            answers.update(pool.map(ask, range(4)))
    writing.result()
    assert answers == {"black cat"}


@pytest.mark.parametrize("start", [0, 128, 256])
def test_damaged_tables_are_named_and_rebuilt(write_source, folder, start):
    build_index(write_source(PETS), folder)
    path = next(folder.glob("tables-*/facts.npy"))
    path.write_bytes(path.read_bytes()[:start].ljust(path.stat().st_size, b"\x7f"))

    with pytest.raises(StorageError, match="Rebuild them"):
        Searcher.open(folder).search("dog")
    build_index(index=folder)
    with Searcher.open(folder) as searcher:
        assert names(searcher.search("dog", 1)) == ["b.jpg"]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ("PRAGMA user_version = 99", StorageError, "format 99"),
        ("UPDATE settings SET value = '\"abc\"' WHERE name = 'encoder'", ModelError, "encoder abc"),
    ],
)
def test_another_format_or_model_is_refused(demo_index, folder, change, error, message):
    shutil.copytree(demo_index, folder)
    with closing(sqlite3.connect(folder / "index.sqlite")) as db, db:
        db.execute(change)

    with pytest.raises(error, match=message):
        Searcher.open(folder).search("cat")
    with pytest.raises(error, match=message):
        build_index(index=folder)


def test_an_encoder_folder_is_remembered_and_needs_no_hub(
    sgret, write_source, tmp_path, monkeypatch
):
    shutil.copytree(Encoder().folder, tmp_path / "encoder")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    assert "Cannot fetch the text encoder" in sgret("index", write_source(PETS)).stderr
    assert sgret("index", write_source(PETS), "--encoder", "encoder").returncode == 0
    assert "a.jpg" in sgret("query", "cat").stdout


@pytest.mark.parametrize("version", range(1, store.FORMAT + 1))
def test_a_stored_index_of_each_format_opens_whole(folder, version):
    shutil.unpack_archive(Path(__file__).with_name(f"index-format-{version}.zip"), folder)

    assert index_info(folder, check=True).problems == ()
    with Searcher.open(folder) as searcher:
        assert searcher.search("blue van and zebra", scorer="paper") == []  # Masked since format 2.
        (hit,) = searcher.search("cat on table", scorer="paper")
        assert (hit.image, hit.score) == ("a.jpg", pytest.approx(6 / 7))
        (hit,) = searcher.search("red car", strict=True)
        assert (hit.image, hit.matches[0].box) == ("b.jpg", (1, 2, 30, 40))


def test_a_reader_without_write_access_follows_the_owners_updates(
    write_source, folder, monkeypatch
):
    build_index(write_source(PETS), folder)
    monkeypatch.setattr(store.os, "access", lambda *_: False)
    with Searcher.open(folder) as searcher:
        before = names(searcher.search("cat", strict=True))
        build_index(write_source({"c.jpg": ["a cat"]}), folder, prune=True)

        assert (before, names(searcher.search("cat"))) == (["a.jpg"], ["c.jpg"])


def test_a_folder_whose_name_is_not_utf8_holds_an_index(demo_index, tmp_path):
    with Searcher.open(shutil.copytree(demo_index, tmp_path / "caf\udce9")) as searcher:
        assert names(searcher.search("man riding horse", 1)) == ["000000441442.jpg"]


def test_a_query_leaves_no_telemetry_to_send(sgret, demo_index, tmp_path):
    (home := tmp_path / "home").mkdir()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}

    sgret("query", "cat", "--index", demo_index, env=kept | {"HOME": str(home)}, check=True)

    assert list(home.iterdir()) == []


def test_a_parser_from_before_a_fork_refuses_rather_than_hangs(parser, monkeypatch):
    monkeypatch.setattr(os, "getpid", lambda: -1)

    with pytest.raises(ModelError, match="forked"):
        parser.parse("a cat")


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_format_is_upgraded_whole_by_the_next_build(write_source, folder, version):
    shutil.unpack_archive(Path(__file__).with_name(f"index-format-{version}.zip"), folder)
    with Searcher.open(folder) as searcher:
        before = [found.image for found in searcher.images(99)]

        build_index(write_source({"z.jpg": ["a yak"]}), folder)

        assert [found.image for found in searcher.images(99)][:-1] == before
    info = index_info(folder, check=True)
    assert (info.format, info.problems) == (store.FORMAT, ())


def test_a_stored_index_keeps_its_models_captions(folder, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("index-format-3.zip"), folder)
    (tmp_path / "photos").mkdir()
    shutil.copy(DEMO.with_name("000000441442.jpg"), tmp_path / "photos/renamed.jpg")

    build_index(tmp_path / "photos", folder, caption=False)

    with Searcher.open(folder) as searcher:
        (description,) = searcher.image("renamed.jpg").image.descriptions
    assert "horse" in description.text and "SmolVLM" in description.model


def test_an_emptied_database_is_not_taken_for_a_new_index(demo_index, folder):
    (shutil.copytree(demo_index, folder) / "index.sqlite").write_bytes(b"")

    with pytest.raises(StorageError, match="damaged"):
        build_index(index=folder)


@pytest.mark.skipif(sys.platform != "linux", reason="counts open files in /proc")
def test_a_searcher_lets_go_of_replaced_tables_at_once(searcher_of, write_source, folder):
    searcher, counts = searcher_of(PETS), []
    gc.collect()
    gc.disable()
    try:
        for number in range(3):
            build_index(write_source({"a.jpg": [f"{number} cats"]}), folder)
            searcher.search("cat")
            counts.append(
                sum("tables-" in str(f.resolve()) for f in Path("/proc/self/fd").iterdir())
            )
    finally:
        gc.enable()

    assert len(set(counts)) == 1
