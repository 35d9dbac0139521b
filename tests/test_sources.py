import json

import pytest

from sgret.errors import SourceError
from sgret.index.images import Description
from sgret.index.sources import DEMO, read_source

LINES = (
    '{"file_name": "a.jpg", "captions": ["a café"]}\n{"file_name": "b.jpg", "captions": ["dog"]}\n'
)


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        path = tmp_path / "source.json"
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_source(path)

    return read_content


def described(source):
    return {image.name: [d.text for d in image.descriptions] for image in source.images}


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n"),
        LINES.rstrip(),
        json.dumps([json.loads(line) for line in LINES.splitlines()], indent=2),
        LINES.replace('["dog"]', '" dog "'),
    ],
)
def test_json_lines_read_the_same_however_they_are_saved(read, content):
    assert described(read(content)) == {"a.jpg": ["a café"], "b.jpg": ["dog"]}


def test_lines_about_one_image_add_up_and_blanks_are_counted(read):
    source = read([{"file_name": "a", "captions": c} for c in (["cat", " "], [None, "dog"])])

    assert (described(source), source.blank_descriptions) == ({"a": ["cat", "dog"]}, 2)


def test_coco_captions_join_their_images(read):
    images = [{"id": 7, "file_name": "x.jpg"}, {"id": 8, "file_name": "y.jpg"}]
    captions = [{"image_id": 8, "caption": "bus\n"}, {"image_id": 7, "caption": "cat"}]

    source = read({"images": images, "annotations": captions})

    assert described(source) == {"x.jpg": ["cat"], "y.jpg": ["bus"]}


def test_visual_genome_regions_keep_their_boxes(read, tmp_path):
    (tmp_path / "VG_100K_2").mkdir()
    (tmp_path / "VG_100K_2" / "4.jpg").touch()
    region = {"phrase": "clock", "x": 0, "y": 2, "width": 3, "height": 4}

    (image,) = read([{"id": 4, "regions": [region]}]).images

    assert (image.name, image.descriptions) == ("4", (Description("clock", (0, 2, 3, 4)),))
    assert image.path == tmp_path / "VG_100K_2" / "4.jpg"


def test_schuster_regions_keep_their_boxes(read, tmp_path):
    region = {"phrase": "grey cat", "x": 1, "y": 2, "w": 5, "h": 6}

    (image,) = read({"id": 7, "url": "photos/c.jpg", "regions": [region], "objects": []}).images

    assert (image.name, image.descriptions) == ("7", (Description("grey cat", (1, 2, 5, 6)),))
    assert image.path == tmp_path / "c.jpg"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ("[]", "has no descriptions"),
        (LINES[:-9], "line 2.*cut short"),
        ("{'file_name': 'a.jpg'}", "line 1.*JSON"),
        (LINES.encode("cp1252"), "line 1: not UTF-8"),
        (LINES + '{"file_name": "c.jpg"}', "line 3.*`captions`"),
        (LINES + '{"file_name": "c.jpg", "captions": [3]}', r"line 3.*captions\[0\]"),
        ('{"file_name": "", "captions": ["cat"]}', "name is empty"),
        ('{"file_name": "a", "captions": ["\\ud83d"]}', "line 1"),
        ({"file_name": "a", "captions": ["x" * 100_001]}, "the limit is 100,000"),
        ({"images": [], "annotations": [{"image_id": 1, "caption": "x"}]}, "image 1, not in"),
        ({"name": "a"}, "expected"),
        ("[" * 100_000, "too deep"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").decode(),
)
def test_a_bad_source_is_refused_with_its_cause(read, content, message):
    with pytest.raises(SourceError, match=message):
        read(content)


def test_every_demo_photograph_is_there_and_credited():
    credits = DEMO.with_name("CREDITS.md").read_text(encoding="utf-8")
    images = read_source(DEMO).images

    assert len(images) == 85
    assert all(image.path.is_file() and image.name in credits for image in images)


@pytest.mark.parametrize(
    ("name", "images", "descriptions"),
    [
        ("coco/captions_val2017.json", 5000, 25014),
        ("visual-genome/region_descriptions.json", 100, 7278),
    ],
)
def test_published_files_are_read_whole(data, name, images, descriptions):
    source = read_source(data / name)

    assert len(source.images) == images
    assert sum(len(image.descriptions) for image in source.images) == descriptions
