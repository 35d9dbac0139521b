import json
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgret import files, json_files
from sgret.errors import SourceError

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=30),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


def records(path, text, chunk, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    with patch.object(files, "_CHUNK", chunk):
        try:
            return list(json_files.read_records(path))
        except SourceError as error:
            return str(error).replace("the JSON is cut short or broken", "not valid JSON")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("json") / "file"


@given(
    st.lists(VALUES), st.integers(1, 40), st.sampled_from(["utf-8-sig", "utf-16"]), st.booleans()
)
def test_a_list_is_read_the_same_in_pieces_of_any_size(path, items, chunk, encoding, plain):
    text = json.dumps(items, ensure_ascii=plain, indent=1 if plain else None)

    assert [item for _, item in records(path, text, chunk, encoding)] == items


@given(st.text('[]{}",:1e- \n\\tru', max_size=60), st.integers(1, 9))
def test_errors_and_their_places_do_not_depend_on_the_pieces(path, text, chunk):
    assert records(path, text, chunk) == records(path, text, 1000)


@pytest.mark.parametrize("text", ["[1 2]", "[1,]", "[,1]", "[1", "[1,", "["])
def test_a_broken_list_is_refused(path, text):
    assert "not valid JSON" in records(path, text, 1000)


def test_a_large_list_is_never_in_memory_whole(path):
    path.write_text(json.dumps([{"text": "x" * 10_000}] * 3000))
    tracemalloc.start()
    count = sum(1 for _ in json_files.read_records(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert (count, peak < path.stat().st_size / 3) == (3000, True)
