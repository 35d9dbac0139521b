"""An index that is changed, killed and starved of disk."""

import json
import resource
import shutil
import subprocess
import sys
from random import Random

import pytest

from sgret import Searcher, build_index, compact_index, index_info, remove_images
from sgret.errors import InputError
from sgret.index import neighbours, segments
from sgret.index.sources import DEMO, read_source

CAPTIONS = [d.text for image in read_source(DEMO).images for d in image.descriptions]
QUERIES = ["man riding horse", "a cat", "two people on a street", "girafe", "table without food"]


def answers(folder, **options):
    with Searcher.open(folder) as searcher:
        return [
            [(hit.image, pytest.approx(hit.score, abs=1e-4)) for hit in hits]
            for scorer in ("default", "paper")
            for hits in (searcher.search(q, 5, scorer=scorer, **options) for q in QUERIES)
        ]


def album(size, start=0):
    return {f"{n:03}.jpg": CAPTIONS[2 * n : 2 * n + 2] for n in range(start, start + size)}


@pytest.fixture
def small_segments(monkeypatch):
    for name, size in (("SEGMENT", 100), ("BLOCK", 30), ("SMALL", 4)):
        monkeypatch.setattr(segments, name, size)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_an_index_agrees_with_a_fresh_one(
    small_segments, write_source, tmp_path, demo_index, seed
):
    random, images = Random(seed), album(90)
    # Copies of the demo, which has every caption parsed already.
    living, fresh = (shutil.copytree(demo_index, tmp_path / name) for name in ("living", "fresh"))
    build_index(write_source(images), living, prune=True)
    for _ in range(5):
        names = (f"{random.randrange(120):03}.jpg" for _ in range(random.randint(1, 6)))
        changed = {name: random.sample(CAPTIONS, random.randint(1, 3)) for name in names}
        build_index(write_source(changed), living)
        images |= changed
        gone = random.sample(sorted(images), random.randint(0, 3))
        assert remove_images(gone, living) == len(gone)
        images = {name: images[name] for name in images if name not in gone}
    build_index(write_source(images), fresh, prune=True)

    info = index_info(living, check=True)
    assert (info.images, info.problems, info.segments > 2) == (len(images), (), True)
    assert answers(living) == answers(fresh)
    assert answers(living, exhaustive=True) == answers(fresh, exhaustive=True)
    compact_index(living)
    assert answers(living) == answers(fresh)


def test_a_small_change_rewrites_no_large_segment_and_segments_stay_few(
    small_segments, write_source, tmp_path
):
    folder = tmp_path / "index"
    build_index(write_source(album(40)), folder)
    (large,) = folder.glob("tables-*")

    for number in range(12):
        build_index(write_source(album(1, 50 + number)), folder)

    assert large.is_dir()
    assert index_info(folder).segments <= 4


def test_ties_go_to_the_first_name_in_any_segment(
    small_segments, searcher_of, write_source, tmp_path
):
    searcher = searcher_of({f"{letter}.jpg": ["a cat"] for letter in "bcdefghij"})
    build_index(write_source({"a.jpg": ["a cat"]}), tmp_path / "sgret-index")

    assert index_info(tmp_path / "sgret-index").segments == 2
    assert [hit.image for hit in searcher.search("cat", 2)] == ["a.jpg", "b.jpg"]


def test_a_large_segments_lists_find_what_a_flat_scan_finds(
    write_source, tmp_path, demo_index, monkeypatch
):
    flat, listed = (shutil.copytree(demo_index, tmp_path / name) for name in ("flat", "listed"))
    for folder in (flat, listed):
        build_index(write_source(album(200)), folder, prune=True)
        remove_images(["001.jpg"], folder)
        monkeypatch.setattr(neighbours, "FLAT_UP_TO", 100)

    assert next(listed.glob("tables-*/sentences.faiss")).read_bytes().startswith(b"Iw")
    assert answers(listed) == answers(flat)


def test_only_pruning_removes_and_compacting_erases(sgret, write_source, tmp_path, demo_index):
    # Enough that the segment is masked rather than rewritten.
    kept = album(200) | {"more.jpg": CAPTIONS}
    secret = {"diary.jpg": ["two quokkas under a zanzibar umbrella"]}
    shutil.copytree(demo_index, tmp_path / "sgret-index")
    sgret("index", write_source(kept | secret), "--prune")

    assert "has 202 images" in sgret("index", write_source(kept)).stdout
    assert "Removed 1 image." in sgret("index", write_source(kept), "--prune").stdout
    assert "diary" not in sgret("query", "quokkas under an umbrella").stdout
    with Searcher.open(tmp_path / "sgret-index") as searcher:
        assert sgret("compact").returncode == 0
        assert searcher.search("cat")
        files = (path for path in (tmp_path / "sgret-index").rglob("*") if path.is_file())
        content = b"".join(path.read_bytes() for path in files)
    assert [word for word in (b"quokka", b"zanzibar", b"diary") if word in content] == []


def test_removing_is_all_or_nothing_and_may_empty_an_index(searcher_of, sgret, tmp_path):
    searcher = searcher_of(album(2))

    with pytest.raises(InputError, match=r"no image named 'x\.jpg'"):
        remove_images(["000.jpg", "x.jpg"], tmp_path / "sgret-index")
    assert sgret("remove", "000.jpg", "./001.jpg").stdout == "Removed 2 images.\n"
    assert searcher.search("cat") == searcher.search("cat", scorer="paper") == []
    assert "has 0 images" in sgret("index").stdout
    assert "no finished index" in sgret("remove", "a", "--index", "nowhere").stderr
    assert not (tmp_path / "nowhere").exists()


def test_a_check_finds_a_changed_byte_and_compacting_mends_it(searcher_of, sgret, tmp_path):
    searcher_of(album(3))
    assert json.loads(sgret("info", "--check", "--json").stdout)["problems"] == []
    (facts,) = tmp_path.glob("sgret-index/tables-*/facts.npy")
    facts.write_bytes(facts.read_bytes()[:-1] + b"\x07")

    damaged = sgret("info", "--check")
    sgret("compact")

    assert (damaged.returncode, "facts.npy is missing or changed" in damaged.stderr) == (1, True)
    assert "sound" in sgret("info", "--check").stdout


# Dies without any clean-up just before its Nth step towards the disk.
KILLED = """
import os, sys
from sgret import build_index
from sgret.index import segments
segments.SEGMENT, segments.BLOCK, left = 60, 20, int(sys.argv[3])
STEPS = {"Connection.commit", "Connection.__exit__", "fsync", "rename", "unlink"}
def count(frame, event, function):
    global left
    left -= event == "c_call" and function.__qualname__ in STEPS
    if not left:
        os._exit(9)
sys.setprofile(count)
build_index(*sys.argv[1:3])
"""


def test_killed_at_any_moment_an_index_is_whole_and_the_build_resumes(write_source, tmp_path):
    folder, fresh = tmp_path / "index", tmp_path / "fresh"
    build_index(write_source(album(20)), folder)
    source = write_source(album(50, 5) | {"000.jpg": ["a red bus"]})
    build_index(source, shutil.copytree(folder, fresh))
    before, after, random = answers(folder), answers(fresh), Random(0)

    statuses = []
    while not statuses or statuses[-1]:
        calls = str(random.randint(3, 8) + 3 * len(statuses))
        statuses.append(
            subprocess.run([sys.executable, "-c", KILLED, source, folder, calls]).returncode
        )
        assert answers(folder) in (before, after)
        assert index_info(folder, check=True).problems == ()

    assert (answers(folder), set(statuses), len(statuses) > 3) == (after, {0, 9}, True)
    assert len(list(folder.glob("tables-*"))) == index_info(folder).segments


def test_a_stopped_build_keeps_its_finished_segments(small_segments, write_source, tmp_path):
    def stop(stage, done, total):
        if stage == "Encoding" and done > 100:
            raise KeyboardInterrupt

    source, folder, encoded = write_source(album(90)), tmp_path / "index", []
    with pytest.raises(KeyboardInterrupt):
        build_index(source, folder, progress=stop)
    build_index(
        source, folder, progress=lambda s, done, _: s == "Encoding" and encoded.append(done)
    )

    assert min(encoded) >= 90


def test_a_stopped_build_keeps_its_finished_blocks(
    small_segments, write_source, tmp_path, monkeypatch
):
    def stop(stage, done, total):
        if stage == "Encoding" and done > 50:
            raise KeyboardInterrupt

    source, folder, made = write_source(album(40)), tmp_path / "index", []
    monkeypatch.setattr(segments, "BLOCK", 10)
    block = segments.Tabulator.block
    monkeypatch.setattr(segments.Tabulator, "block", lambda *a: made.append(1) or block(*a))
    with pytest.raises(KeyboardInterrupt):
        build_index(source, folder, progress=stop)
    next(folder.glob("*.blocks/1.npz")).write_bytes(b"PK\3\4cut")
    build_index(source, folder)
    resumed = len(made)
    build_index(source, tmp_path / "fresh")

    assert resumed == len(made) - resumed + 1
    assert answers(folder) == answers(tmp_path / "fresh") and not list(folder.glob("*.blocks"))


def test_on_a_full_disk_nothing_is_lost(sgret, write_source, tmp_path):
    sgret("index", write_source(album(3)))
    before = answers(tmp_path / "sgret-index")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    full = sgret("index", write_source(album(100)), preexec_fn=limit)

    assert (full.returncode, "Error: Cannot use the index" in full.stderr) == (1, True)
    assert answers(tmp_path / "sgret-index") == before
    assert "has 100 images" in sgret("index", write_source(album(100))).stdout
