import os
import shutil
import struct
import zlib
from itertools import count

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from sgret import Searcher, build_index, compact_index
from sgret.errors import InputError, PictureError, SourceError
from sgret.index.encoder import Encoder
from sgret.index.pictures import embedded
from sgret.index.pictures.captioner import Captioner
from sgret.index.pictures.embedded import embedded_texts
from sgret.index.pictures.opening import load, upright_size
from sgret.index.sources import DEMO
from sgret.options import DEFAULT_CAPTIONER

SHADES = count()
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><r:Alt>
<r:li xml:lang="de">ein Café</r:li><r:li xml:lang="en-GB">a café</r:li>
</r:Alt></dc:description></r:Description></r:RDF></x:xmpmeta>"""


def picture(path, text=None, **options):
    """Write a picture that is like no other, and a file with its description."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40 + next(SHADES), 30), "green").save(path, **options)
    if text:
        path.with_suffix(".txt").write_text(text, encoding="utf-8")
    return path


def exif(**tags):
    made = Image.Exif()
    made.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return made


def enormous(path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 1, 0, 0, 0, 0)
    data = picture(path).read_bytes()
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def build(tmp_path):
    def run(*sources, caption=False, **options):
        return build_index(sources, tmp_path / "index", caption=caption, **options)

    return run


@pytest.fixture
def held(tmp_path):
    def contents():
        with Searcher.open(tmp_path / "index") as searcher:
            images = [found.image for found in searcher.images(100)]
        return sorted((image.name, *(d.text for d in image.descriptions)) for image in images)

    return contents


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {"exif": exif(ImageDescription="a café".encode())}),
        ("a.jpg", {"exif": exif(ImageDescription="a café".encode("cp1252"))}),
        ("a.jpg", {"exif": exif(XPComment="a café\0".encode("utf-16-le"))}),
        ("a.jpg", {"exif": exif(ImageDescription="a caf"), "xmp": XMP.encode()}),
        ("a.jpg", {"exif": exif(ImageDescription="OLYMPUS DIGITAL CAMERA  "), "xmp": XMP.encode()}),
        ("a.webp", {"xmp": XMP.encode()}),
        ("a.heic", {"xmp": XMP.encode()}),
        ("a.tif", {"tiffinfo": {700: XMP.encode()}}),
    ],
)
def test_a_description_is_read_from_each_kind_of_tag(tmp_path, name, options):
    assert embedded_texts(picture(tmp_path / name, **options)) == ["a café"]


def test_iptc_and_png_text_are_read(tmp_path):
    record = b"\x1c\x02\x78" + struct.pack(">H", 7) + "a café".encode()
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    picture(tmp_path / "a.jpg", extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block)
    (info := PngImagePlugin.PngInfo()).add_itxt("Description", "a café")
    picture(tmp_path / "a.png", pnginfo=info)

    assert embedded_texts(tmp_path / "a.jpg") == embedded_texts(tmp_path / "a.png") == ["a café"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        *((t, False) for t in ("SONY DSC", r"DCIM\100GOPRO", "IMG_0042.JPG", "ev: 0; iso: 100")),
        *(
            (t, True)
            for t in (
                "Sunset",
                "a man holding a digital camera",
                "2 dogs, 1 cat",
                "Created by Ann: a clay horse",
                "猫が2匹",
            )
        ),
    ],
)
def test_a_cameras_stock_text_is_no_description(tmp_path, text, kept):
    path = picture(tmp_path / "a.jpg", exif=exif(ImageDescription=text.encode()))

    assert embedded_texts(path) == [text] * kept


@pytest.mark.parametrize(
    ("mode", "colour", "name", "seen"),
    [
        ("CMYK", (0, 255, 255, 0), "a.jpg", (255, 0, 0)),
        ("L", 100, "a.jpg", (100, 100, 100)),
        ("I;16", 100 * 257, "a.png", (100, 100, 100)),
        ("RGBA", (0, 0, 0, 0), "a.png", (255, 255, 255)),
        ("LA", (0, 0), "a.png", (255, 255, 255)),
        ("RGBA", (0, 0, 0, 0), "a.gif", (255, 255, 255)),
        ("RGB", (0, 0, 255), "a.webp", (0, 0, 255)),
        ("RGB", (0, 0, 255), "a.heic", (0, 0, 255)),
    ],
)
def test_each_kind_of_picture_loads_in_its_colours(tmp_path, mode, colour, name, seen):
    Image.new(mode, (128, 64), colour).save(tmp_path / name)

    loaded = load(tmp_path / name, 32)

    assert (loaded.size, loaded.getpixel((9, 9))) == ((32, 16), pytest.approx(seen, abs=6))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.heic"])
@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_picture_is_turned_upright(tmp_path, name, mode):
    sideways = Image.new("RGB", (128, 64), "white")
    sideways.paste("black", (0, 0, 64, 64))
    sideways = sideways.convert(mode if name in ("a.jpg", "a.tif") else "RGB")
    sideways.save(tmp_path / name, exif=exif(Orientation=6).tobytes())

    upright = load(tmp_path / name, 64).convert("L")

    assert (upright_size(tmp_path / name), upright.size) == ((64, 128), (32, 64))
    assert upright.getpixel((16, 8)) < 30 < 220 < upright.getpixel((16, 56))


def test_an_enormous_picture_is_refused_unread(tmp_path):
    enormous(tmp_path / "a.png")

    with pytest.raises(PictureError, match="limit of 250,000,000"):
        load(tmp_path / "a.png", 32)


def test_a_folder_gives_every_kind_of_description_and_names_the_rest(photos, build, held):
    picture(photos / "a.jpg", "a cat\n\nblack cat\n")
    picture(photos / "zoo/a.jpg", "a zebra")
    picture(photos / "B.JPG").with_name("B.JPG.caption").write_text("a bus", encoding="utf-16")
    picture(photos / "c.jpg", "A dog.", exif=exif(ImageDescription="a dog"))
    picture(photos / "d.jpg").with_suffix(".xmp").write_text(XMP, encoding="utf-8")
    picture(photos / "train/e.png")
    (photos / "train/metadata.csv").write_text("file_name,text\ne.png,a kite\ngone.png,a hat\n")
    picture(photos / "bare.jpg")
    picture(photos / ".thumbnails/a.jpg", "hidden")
    (photos / "loop").symlink_to(photos)
    for name in ("broken.jpg", "film.mov"):
        (photos / name).write_text("?")
    enormous(photos / "huge.png")
    before = {path: path.stat().st_mtime_ns for path in photos.rglob("*")}

    report = build(photos)

    assert held() == [
        ("B.JPG", "a bus"),
        ("a.jpg", "a cat", "black cat"),
        ("bare.jpg",),
        ("c.jpg", "A dog."),
        ("d.jpg", "a café"),
        ("train/e.png", "a kite"),
        ("zoo/a.jpg", "a zebra"),
    ]
    skipped = {os.path.relpath(place, photos) for place, _ in report.skipped}
    assert skipped == {"broken.jpg", "huge.png", "film.mov", "train/metadata.csv, line 3"}
    assert report.undescribed == ("bare.jpg",)
    assert {path: path.stat().st_mtime_ns for path in photos.rglob("*")} == before


def test_indexing_again_follows_edits_renames_deletions_and_a_move(
    photos, build, held, tmp_path, monkeypatch
):
    for name in ("cat", "dog", "bus"):
        picture(photos / f"{name}.jpg", exif=exif(ImageDescription=f"a {name}"))
    build(photos)
    (photos / "dog.jpg").unlink()
    (photos / "bus.jpg").rename(photos / "coach.jpg")
    picture(photos / "cat.jpg", exif=exif(ImageDescription="a cow"))

    build(photos)
    edited = held()
    monkeypatch.setattr(embedded, "embedded_texts", None)
    report = build(photos.rename(tmp_path / "moved"))

    assert (report.added, report.moved, report.removed) == (0, 2, 0)
    assert edited == held() == [("cat.jpg", "a cow"), ("coach.jpg", "a bus")]
    with Searcher.open(tmp_path / "index") as searcher:
        assert searcher.search("bus")[0].path == tmp_path / "moved/coach.jpg"


def test_an_unplugged_drive_loses_nothing_and_merges_with_no_other(photos, build, held, tmp_path):
    picture(photos / "1.jpg", "a cat")
    picture(tmp_path / "card/1.jpg", "a zebra")
    build(photos)
    photos.rename(tmp_path / "away")
    photos.mkdir()

    with pytest.raises(SourceError, match="plugged in"):
        build(photos)
    build(tmp_path / "card")

    assert held() == [("1.jpg", "a cat"), ("1.jpg", "a zebra")]


def test_a_picture_is_one_image_whichever_folder_or_file_gives_it(photos, build, held, tmp_path):
    picture(photos / "zoo/1.jpg", "a zebra")
    picture(photos / "2.jpg")
    (listing := tmp_path / "list.csv").write_text("image,caption\nphotos/2.jpg,a cat\n")

    for sources in ([photos / "zoo"], [listing], [photos], [photos, listing], [photos]):
        build(*sources)

    assert held() == [("photos/2.jpg", "a cat"), ("zoo/1.jpg", "a zebra")]


def test_a_files_descriptions_follow_their_picture_and_its_own_follow_its_edits(
    photos, build, held, tmp_path
):
    picture(photos / "x/a.jpg", "a typo")
    (listing := tmp_path / "lists/c.csv").parent.mkdir()
    listing.write_text("image,caption\n../photos/x/a.jpg,a dog\n")
    for source in (photos, listing):
        build(source)
    together = held()
    (photos / "x/a.txt").write_text("a lawn")
    build(photos / "x")
    for ending in ("jpg", "txt"):
        (photos / f"x/a.{ending}").rename(photos / f"b.{ending}")
    build(photos.rename(tmp_path / "moved"))

    assert together == [("../photos/x/a.jpg", "a dog", "a typo")]
    assert held() == [("b.jpg", "a dog", "a lawn")]


def test_descriptions_follow_pictures_that_take_each_others_names(photos, build, held, tmp_path):
    for name in "ab":
        picture(photos / f"{name}.jpg")
    (listing := tmp_path / "c.csv").write_text("image,caption\na.jpg,a cat\nb.jpg,a dog\n")
    build(photos, listing, images=photos)
    for old, new in ("bc", "ab"):
        (photos / f"{old}.jpg").rename(photos / f"{new}.jpg")
    picture(photos / "a.jpg")

    build(photos)

    assert held() == [("a.jpg",), ("b.jpg", "a cat"), ("c.jpg", "a dog")]


def test_a_folders_listings_give_each_picture_once_until_they_go(photos, build, held):
    for name in "ab":
        picture(photos / f"images/{name}.jpg")
    (photos / "captions.txt").write_text("image,caption\na.jpg,a cat\nb.jpg,a dog\n")
    build(photos / "captions.txt")
    (photos / "images/b.jpg").unlink()
    (photos / "metadata.csv").write_text(
        "file_name,text\nimages/a.jpg,A cat.\nimages/a.jpg,a rug\n"
    )
    build(photos)
    together = held()
    for name in ("captions.txt", "metadata.csv"):
        (photos / name).unlink()

    build(photos)

    assert (together, held()) == ([("a.jpg", "a cat", "a rug")], [("images/a.jpg",)])


@pytest.mark.parametrize(("kept", "total"), [("a dog", 3), ("a cow", 6)], ids=["moved", "another"])
def test_a_file_that_moved_is_told_from_another_drives(photos, build, write_source, kept, total):
    for name in "abc":
        picture(photos / f"{name}.jpg")
    build(write_source({"a.jpg": ["a cat"], "b.jpg": ["a dog"], "c.jpg": []}, "photos/c.jsonl"))
    (photos / "c.jsonl").unlink()
    photos.rename(photos.with_name("card"))

    source = write_source({"a.jpg": ["a bus"], "b.jpg": [kept], "c.jpg": []}, "card/c.jsonl")

    assert build(source).total_images == total


def test_captions_outlast_a_listing_that_is_out_of_sight_or_unreadable(photos, build, held):
    picture(photos / "x/cafe\u0301.JPG")
    (photos / "captions.csv").write_text("image,caption\nx/caf\xe9.jpg,a cat\n", encoding="utf-8")
    build(photos)
    build(photos / "x")
    (photos / "captions.csv").write_text("image,caption\nx/caf\xe9.jpg,a cow\n", encoding="cp1252")

    report = build(photos)

    assert held() == [("x/caf\xe9.jpg", "a cat")] and "not UTF-8" in report.skipped[0].reason


def test_a_linked_drive_that_is_away_keeps_its_images_though_one_has_a_copy(
    photos, build, held, tmp_path
):
    for name in ("cat", "dog", "bus"):
        picture(tmp_path / f"drive/{name}.jpg", f"a {name}")
    picture(photos / "kite.jpg", "a kite")
    (photos / "link").symlink_to(tmp_path / "drive")
    build(photos)
    shutil.copy(tmp_path / "drive/cat.jpg", photos)
    (tmp_path / "drive").rename(tmp_path / "away")

    assert build(photos).removed == 0 and len(held()) == 5


def test_a_moved_folder_leaves_nothing_behind(photos, build, held, tmp_path):
    for name in ("cat", "dog", "bus"):
        picture(photos / f"{name}.jpg").with_suffix(".jpg.json").write_text(
            f'{{"description": "a {name}"}}'
        )
    build(photos)
    (photos / "dog.jpg").unlink()
    picture(photos / "bus.jpg")

    build(photos.rename(tmp_path / "moved"))

    assert held() == [("bus.jpg", "a bus"), ("cat.jpg", "a cat")]


def test_the_demo_makes_way_for_a_users_own_pictures(photos, build, held, demo_index, tmp_path):
    shutil.copytree(demo_index, tmp_path / "index")
    picture(photos / "a.jpg", "a cat")

    assert (build(photos).removed, held()) == (85, [("a.jpg", "a cat")])


def test_with_no_network_the_described_pictures_are_indexed(photos, sgret, tmp_path):
    picture(photos / "a.jpg", "a cat")
    picture(photos / "b.jpg")
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}

    result = sgret("index", photos, "--encoder", Encoder().folder, env=offline)

    assert result.returncode == 0 and "Cannot load the captioning model" in result.stderr
    assert "a.jpg" in sgret("query", "cat").stdout


def test_files_given_together_add_up_and_keep_namesakes_apart(build, held, write_source):
    sources = [
        write_source({"1.jpg": [text]}, name)
        for name, text in (("home/a", "a cat"), ("home/b", "a rug"), ("zoo/a", "a zebra"))
    ]
    build(sources[0])

    build(*sources)

    assert held() == [("1.jpg", "a cat", "a rug"), ("1.jpg", "a zebra")]
    assert build(*sources).unchanged == 2


def test_a_name_that_is_not_utf8_is_indexed(photos, build, tmp_path):
    path = picture(photos / os.fsdecode(b"caf\xe9.jpg"), "a cat")
    build(photos)

    with Searcher.open(tmp_path / "index") as searcher:
        assert [(h.image, h.path) for h in searcher.search("cat")] == [("caf\ufffd.jpg", path)]


def test_the_default_index_is_never_put_among_the_pictures(photos, monkeypatch):
    picture(photos / "a.jpg", "a cat")
    monkeypatch.chdir(photos)

    with pytest.raises(InputError, match="--index"):
        build_index(".")
    assert len(list(photos.iterdir())) == 2


def test_without_the_extra_it_says_how_many_and_what_to_install(photos, sgret, tmp_path):
    picture(photos / "a.jpg")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['transformers'] = None")

    result = sgret("index", photos, env=os.environ | {"PYTHONPATH": str(tmp_path)})

    assert result.returncode == 0
    assert "1 image with no description" in result.stderr and "[caption]" in result.stderr
    assert "No match" in sgret("query", "cat").stdout


def test_a_model_describes_each_picture_once(photos, build, held, tmp_path, monkeypatch):
    photos.mkdir()
    horse = Image.open(DEMO.with_name("000000441442.jpg"))
    horse.rotate(90, expand=True).save(photos / "a.png", exif=exif(Orientation=6))
    shutil.copy(photos / "a.png", photos / "copy.png")
    (photos / "cut.png").write_bytes((photos / "a.png").read_bytes()[:5000])
    picture(photos / "b.jpg", "a bus")

    first = build(photos, caption=True)
    monkeypatch.delattr(Captioner, "__init__")
    (photos / "a.png").rename(photos / "renamed.png")
    horse.save(photos / "copy.png", exif=exif(Rating=5))
    second = build(photos, caption=True)

    assert (first.captioned, second.captioned) == (1, 0)
    assert [place for place, _ in first.skipped] == [str(photos / "cut.png")]
    with Searcher.open(tmp_path / "index") as searcher:
        hits = searcher.search("horse", strict=True)
        assert [hit.image for hit in hits] == ["copy.png", "renamed.png"]
        assert hits[0].matches[0].model == DEFAULT_CAPTIONER
        assert searcher.search("bus")[0].matches[0].model is None

    for name in ("copy.png", "renamed.png"):
        (photos / name).unlink()
    build(photos)
    compact_index(tmp_path / "index")
    assert b"horse" not in (tmp_path / "index/index.sqlite").read_bytes()
