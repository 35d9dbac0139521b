import io
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit
from xml.etree import ElementTree

import httpx2
import pytest
from conftest import serving
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sgret import build_index, remove_images


@pytest.fixture(scope="module")
def client(site):
    with httpx2.Client(base_url=site, trust_env=False, timeout=60) as opened:
        yield opened


def hits(client, **parameters):
    return client.get("api/search", params=parameters).raise_for_status().json()["hits"]


def names(client, **parameters):
    return [hit["image"] for hit in hits(client, **parameters)]


def test_structure_tells_apart_what_keywords_cannot(client):
    by_words = hits(client, q="goat chasing clown", scorer="keyword", k=2)

    assert names(client, q="goat chasing clown", k=1) == ["chaser.jpg"]
    assert names(client, q="clown chasing goat", k=1) == ["chased.jpg"]
    assert {hit["image"] for hit in by_words} == {"chaser.jpg", "chased.jpg"}
    assert by_words[0]["score"] == by_words[1]["score"]


def test_a_fact_can_be_required_or_excluded(client):
    asked = {"q": "goat chasing clown", "k": 100}

    assert names(client, **asked, require="goat, chase, clown") == ["chaser.jpg"]
    assert names(client, **asked, require="clown", exclude="goat, chase, clown") == ["chased.jpg"]


def test_pages_join_up(client):
    pages = [names(client, q="a man", k=20, offset=offset) for offset in (0, 20)]

    assert pages[0] + pages[1] == names(client, q="a man", k=40)
    assert len(pages[1]) > 0


def test_an_image_has_its_size_boxes_and_lit_graph(client):
    (hit,) = hits(client, q="violet tram", k=1)

    found = client.get(f"api/images/{hit['id']}", params={"lit": "tram, violet"}).json()

    assert found["size"] == [400, 200] and found["descriptions"][0]["box"] == [100, 50, 200, 100]
    nodes = ElementTree.fromstring(found["drawing"]).findall("*[@data-fact]")
    assert [n.get("data-fact") for n in nodes if "lit" in n.get("class")] == ["tram, violet"]
    assert hit["image"] not in names(client, like=hit["id"])


def test_only_the_pixels_of_indexed_pictures_are_served(client):
    (tram,), (walrus,) = (hits(client, q=text, k=1) for text in ("violet tram", "walrus"))
    served = client.get(tram["picture"])

    assert Image.open(io.BytesIO(served.content)).size == (400, 200)
    again = client.get(tram["picture"], headers={"If-None-Match": served.headers["ETag"]})
    assert again.status_code == 304
    for path in (walrus["picture"], "api/images/9999/picture", "%2e%2e/app.py", "street.png"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "photos.example"}, 400),
        ({"Host": "127.0.0.1.example"}, 400),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_sites_are_kept_out(client, headers, status):
    assert client.get("api/images", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("parameters", "status", "message"),
    [
        ({}, 400, "either"),
        ({"q": " "}, 400, "is empty"),
        ({"q": "é" * 10_001}, 400, "the limit is 10,000"),
        ({"q": "cat", "k": 0}, 422, "greater than or equal to 1"),
        ({"q": "cat", "require": "dog"}, 400, "no fact `dog`"),
        ({"like": 10**30}, 404, "no image"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_told_why(client, parameters, status, message):
    response = client.get("api/search", params=parameters)

    assert response.status_code == status and message in response.text


TEXTS = st.text(max_size=12) | st.lists(
    st.sampled_from(["cat", "no", "on", ",", ";", "(", "2", ":1", "<b>", "\0", "🐕", "or", "not"])
).map(" ".join)
FIELDS = dict.fromkeys(("require", "exclude"), TEXTS) | {
    "k": st.integers(-1, 300),
    "offset": st.integers(),
    "scorer": st.sampled_from(["default", "paper", "keyword"]),
    **dict.fromkeys(("graph", "strict", "verbatim"), st.booleans()),
}


@settings(max_examples=150)
@given(st.fixed_dictionaries({"q": TEXTS}, optional=FIELDS), st.integers(-1, 99), TEXTS)
def test_no_request_breaks_the_server(client, parameters, image, lit):
    for path, given_ in (("api/search", parameters), (f"api/images/{image}", {"lit": lit})):
        response = client.get(path, params=given_)

        assert response.status_code in (200, 400, 404, 422)
        if response.is_success:
            ElementTree.fromstring(response.json()["drawing"])
            assert all(0 < hit["score"] <= 1 for hit in response.json().get("hits", ()))


def test_sixteen_clients_get_what_one_gets(client):
    texts = ["a red bus", "man riding horse", "two dogs", "kitchen without people"] * 12
    alone = {text: hits(client, q=text) for text in set(texts)}

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda text: hits(client, q=text), texts)) == [*map(alone.get, texts)]


def test_updates_and_a_new_index_show_without_a_restart(write_source, tmp_path):
    index = tmp_path / "index"
    build_index(write_source({"a.jpg": ["a cat"]}), index)
    with serving(index) as address, httpx2.Client(base_url=address, trust_env=False) as client:
        build_index(write_source({"b.jpg": ["a cat"]}), index)
        remove_images(["a.jpg"], index)
        updated = names(client, q="cat")
        shutil.rmtree(index)
        build_index(write_source({"c.jpg": ["a cat"]}), index)

        assert (updated, names(client, q="cat")) == (["b.jpg"], ["c.jpg"])


def test_it_listens_on_loopback_and_names_a_busy_port(site, sgret, gallery):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = sgret("serve", "--index", gallery, "--port", busy.getsockname()[1], timeout=60)

    assert urlsplit(site).hostname == "127.0.0.1"
    assert result.returncode == 1 and "already in use" in result.stderr
