import csv
import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile

import pyarrow
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyarrow import parquet

from sgret import files, json_files
from sgret.errors import SourceError
from sgret.index.sources import read_sources
from sgret.index.sources.columns import Named

PETS = {"a.jpg": ["a cat, asleep", "a café"], "b.jpg": ['a "Stop" sign']}
ROWS = [(name, text) for name, texts in PETS.items() for text in texts]


def table(header=("file_name", "caption"), rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([header, *rows])
    return text.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, text in members.items():
            (member := tarfile.TarInfo(name)).size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def parquet_of(columns):
    parquet.write_table(pyarrow.table(columns), data := io.BytesIO())
    return data.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "source"


def read(path, content, *named):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sources([path], named=Named(*named))


def described(source):
    return {image.name: [d.text for d in image.descriptions] for image in source.images}


TOKENS = "".join(f"{name}#{at}\t{text}\n" for at, (name, text) in enumerate(ROWS))
COCO = {
    "annotations": [{"image_id": name[0], "caption": text} for name, text in ROWS],
    "info": {"year": 2017},
    "images": [{"id": name[0], "file_name": name} for name in PETS],
}
KARPATHY = [{"filename": n, "sentences": [{"raw": t} for t in ts]} for n, ts in PETS.items()]
SAVED = {
    "commas": table(),
    "semicolons": table(("File Name", "DESCRIPTION"), delimiter=";").encode("utf-8-sig"),
    "Excel's Unicode text": table(("Image", "Text"), delimiter="\t").encode("utf-16"),
    "old Mac": table(lineterminator="\r"),
    "title and gaps": "sep=,\nMy photos, 2024\n,,\n\n" + table().replace("\r\n", ",,\r\n,,\r\n"),
    "joined files": table(rows=ROWS[:2]) + "\ufeff" + table(rows=ROWS[2:]),
    "more columns": table(
        ("", "id", "caption", "image", "title"), [(0, 7, t, n, "x") for n, t in ROWS]
    ),
    "numbered": table(("photo", "caption 1", "caption 2"), [(n, *ts) for n, ts in PETS.items()]),
    "pandas' lists": table(("filename", "captions"), PETS.items()),
    "typed": "image, caption\n" + "".join(f"{name}, {text}\n" for name, text in ROWS),
    "Kaggle Flickr30k": "image_name| comment_number| comment\n"
    + "".join(f"{name}| 0| {text}\n" for name, text in ROWS),
    "NumPy's lists": table(
        ("file", "text"), [(n, repr(ts).replace("', '", "' '")) for n, ts in PETS.items()]
    ),
    "R": "file\tcaption\n" + "".join(f'"{at}"\t{n}\t{t}\n' for at, (n, t) in enumerate(ROWS)),
    "notes aside": table(("file", "caption", ""), [(*row, "check this") for row in ROWS]),
    "exiftool": table(("SourceFile", "FileName", "Description"), [(n, n, t) for n, t in ROWS]),
    "exiftool's JSON": json.dumps(
        [{"SourceFile": "c.jpg"}, *({"SourceFile": n, "Description": t} for n, t in ROWS)]
    ),
    "other fields": json_lines(
        {"file_name": n, "captions": [{"text": t, "model": {}}], "images": [{"id": 1}]}
        for n, t in ROWS
    ),
    "two COCO files": json_lines(
        {"images": [{"id": 1, "file_name": n}], "annotations": [{"image_id": 1, "caption": t}]}
        for n, t in ROWS
    ),
    "no header": table(ROWS[0], ROWS[1:]),
    "tokens": TOKENS,
    "image folder": json_lines({"file_name": name, "text": text} for name, text in ROWS),
    "narratives": json_lines(
        {"dataset_id": "x", "image_id": n, "annotator_id": 1, "caption": t, "timed_caption": []}
        for n, t in ROWS
    ),
    "COCO": json.dumps(COCO),
    "Karpathy": json.dumps({"images": KARPATHY, "dataset": "flickr8k"}),
    "Parquet": parquet_of({"file_name": list(PETS), "captions": list(PETS.values())}),
    "Parquet with pictures": parquet_of(
        {"image": [{"bytes": b"x", "path": n} for n, _ in ROWS], "text": [t for _, t in ROWS]}
    ),
    "gzip": gzip.compress(table().encode()),
    "zip": zipped({"x.csv": table(), "__MACOSX/._x.csv": "\0", "Images/a.jpg": ""}),
    "COCO's zip": zipped({"a/captions_val.json": json.dumps(COCO), "a/instances_val.json": "{"}),
    "Flickr8k's zip": zipped(
        {"Flickr8k.token.txt": TOKENS, "Flickr8k.lemma.token.txt": TOKENS, "readme.txt": "Hi"}
    ),
    "Flickr30k's tar": tarred({"results_20130124.token": TOKENS, "readme.txt": "Hi"}),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_format_is_recognised_by_its_content(path, form):
    assert described(read(path, SAVED[form])) == PETS


@pytest.mark.parametrize("order", [1, -1])
def test_conceptual_captions_are_named_by_address_and_have_no_picture(path, order):
    rows = [('"hi" , says a cat', "http://a.example/1.jpg?x=1,2"), ("a dog", "https://b.example/2")]

    source = read(path, "".join("\t".join(row[::order]) + "\n" for row in rows))

    assert described(source) == {address: [text] for text, address in rows}
    assert [image.path for image in source.images] == [None, None]


def test_paragraphs_add_to_the_regions_that_are_given_with_them(tmp_path):
    (regions := tmp_path / "r.json").write_text('[{"id": 4, "regions": [{"phrase": "clock"}]}]')
    paragraph = {"url": "https://x.example/VG_100K/4.jpg", "image_id": 4, "paragraph": "A street."}
    (paragraphs := tmp_path / "p.json").write_text(json.dumps([paragraph]))

    assert described(read_sources([regions, paragraphs])) == {"4": ["clock", "A street."]}


def test_pictures_are_found_where_data_sets_unpack_them(tmp_path):
    for name in ("Images/a.jpg", "val2014/b.jpg", "000000000042.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    records = [
        {"image": "a.jpg", "caption": "cat"},
        {"images": [{"filepath": "val2014", "filename": "b.jpg", "sentences": [{"raw": "dog"}]}]},
        {"dataset_id": "mscoco_val2017", "image_id": "42", "caption": "bus"},
    ]

    source = read(tmp_path / "source", json_lines(records))

    assert [image.path.is_file() for image in source.images] == [True] * 3


def test_a_large_coco_file_is_read_in_pieces(path, monkeypatch):
    monkeypatch.setattr(json_files, "_LARGE", 20)
    monkeypatch.setattr(json_files, "MAX_RECORD_CHARACTERS", 100)
    monkeypatch.setattr(files, "_CHUNK", 10)

    assert described(read(path, SAVED["COCO"])) == PETS


def test_stored_pictures_with_one_path_or_none_stay_apart(path):
    pictures = [{"bytes": data, "path": name} for name in ("a.jpg", None) for data in (b"1", b"2")]

    assert len(read(path, parquet_of({"image": pictures, "text": ["cat"] * 4}))) == 4


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("image_name| comment_number| comment\na.jpg| 4   A dog runs .\n", ["A dog runs ."]),
        ('a.jpg#0\t" Stop sign\nb.jpg#0\tcat\nc.jpg#0\ttv 32"\n', ['" Stop sign', "cat", 'tv 32"']),
        ("a.cr2,a dog\nb.jpg,a cat\nc.jpg,a cow\n", ["a dog", "a cat", "a cow"]),
        ("sign, text, photo\thttp://a.example/1\n", ["sign, text, photo"]),
    ],
)
def test_an_odd_row_costs_no_caption(path, content, texts):
    assert [text for each in described(read(path, content)).values() for text in each] == texts


@pytest.mark.parametrize("heading", ["Folder,File", "Path,Name", "directory,file name"])
@pytest.mark.parametrize("named", [(), ("2",)])
def test_a_column_of_folders_keeps_namesakes_apart(path, heading, named):
    source = read(path, f"{heading},Caption\nhome/,1.jpg,cat\nzoo,1.jpg,zebra\n", *named)

    assert described(source) == {"home/1.jpg": ["cat"], "zoo/1.jpg": ["zebra"]}


@pytest.mark.parametrize(
    ("content", "message", "named"),
    [
        (
            "image,caption,description\na.jpg,cat,x\n",
            "could each be the text",
            (None, ("Caption",)),
        ),
        ("image,photo,caption\na.jpg,b.jpg,cat\n", "could each be the name", ("image",)),
        ("Datei;Inhalt;Ort\na.jpg;cat;Ulm", "`Datei`, `Inhalt`", ("datei", ("inhalt",))),
        ("a.jpg\tby me\tcat\nb.jpg\tby you\tx y\n", "--text-column", (None, ("3",))),
        ('{"pic": "a.jpg", "shows": "cat"}', "`pic`, `shows`", (None, ("shows",))),
    ],
)
def test_doubtful_columns_are_asked_for(path, content, message, named):
    with pytest.raises(SourceError, match=message):
        read(path, content)
    assert described(read(path, content, *named))["a.jpg"] == ["cat"]


def test_skipped_rows_are_named_and_the_rest_are_kept(path):
    lines = [
        "caption,image",
        "cat,a.jpg",
        "no name,",
        "a dog, black,b.jpg",
        '"open,c.jpg',
        "x,d.jpg",
    ]

    source = read(path, "\n".join(lines))

    assert described(source) == {"a.jpg": ["cat"], "c.jpg": ['"open'], "d.jpg": ["x"]}
    assert [place for place, _ in source.skipped] == [f"{path}, line 3", f"{path}, line 4"]


def test_one_file_of_an_archive_can_be_named(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"x/one.csv": table(), "x/two.csv": "junk"}))

    with pytest.raises(SourceError, match=r"all\.zip/x/one\.csv"):
        read_sources([tmp_path / "all.zip"])
    assert described(read_sources([tmp_path / "all.zip/x/one.csv"])) == PETS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"xl/workbook.xml": ""}), "Save its sheet as CSV"),
        (SAVED["zip"][:60], "cut short"),
        (SAVED["gzip"][:40], "Cannot read"),
        (SAVED["Parquet"][:200], "as Parquet"),
        (table().encode("cp1252"), "line 3: not UTF-8"),
        ("file_name,caption\n", "has no descriptions"),
        ("file_name,label\na.jpg,3\n", "among `file_name`, `label`"),
        ("file,title,date\na.jpg,Sunset,3rd of May\n", "among `file`, `title`"),
        ("Dear diary,\ntoday was fine.\n", "--name-column"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_says_why(path, content, message):
    with pytest.raises(SourceError, match=message):
        read(path, content)


@pytest.mark.parametrize("start", ["a.jpg,", '{"file_name": "'])
def test_an_endless_record_is_refused_in_bounded_memory(path, start):
    path.write_bytes(gzip.compress(start.encode()) + gzip.compress(b"x" * 10_000_000, 1) * 200)
    tracemalloc.start()

    with pytest.raises(SourceError, match="longer than the limit"):
        read_sources([path])

    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * files.MAX_RECORD_CHARACTERS


CELLS = st.text('ab ,;|\t"\n=é', min_size=1, max_size=12).map(str.strip).filter(bool)


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from([0, 1]))
def test_whatever_a_spreadsheet_saves_is_read_back(path, texts, separator, quoting):
    rows = [(f"{number}.jpg", text) for number, text in enumerate(texts)]

    source = read(path, table(rows=rows, delimiter=separator, quoting=quoting))

    assert described(source) == {name: [text] for name, text in rows}


@given(st.sampled_from(list(SAVED)), st.integers(0, 999), st.integers(0, 9), st.binary(max_size=4))
@example("commas", 0, 99, b"\0")
def test_a_damaged_file_is_read_or_refused(path, form, at, cut, put):
    data = SAVED[form] if isinstance(SAVED[form], bytes) else SAVED[form].encode()
    at %= len(data)
    try:
        source = read(path, data[:at] + put + data[at + cut :])
    except SourceError as error:
        assert str(path) in str(error)
    else:
        assert all(image.name.strip() for image in source.images)


@pytest.mark.parametrize(
    ("name", "images", "descriptions"),
    [
        ("formats/Flickr8k.token.txt", 3, 15),
        ("formats/conceptual_captions.tsv", 3, 3),
        ("formats/flickr30k_kaggle_results.csv", 2, 10),
        ("formats/flickr8k_kaggle_captions.txt", 3, 15),
        ("formats/hf_imagefolder_metadata.jsonl", 3, 3),
        ("formats/karpathy_dataset_coco.json", 1, 5),
        ("formats/karpathy_dataset_flickr8k.json", 2, 10),
        ("formats/vg_paragraphs_v1.json", 1, 1),
        ("flickr30k/val.token", 1014, 5070),
    ],
)
def test_published_excerpts_are_read_whole(data, name, images, descriptions):
    source = read_sources([data / name])

    assert (len(source.images), source.skipped) == (images, [])
    assert sum(len(image.descriptions) for image in source.images) == descriptions
