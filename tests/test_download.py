import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sgret.benchmarks.download import download
from sgret.errors import SourceError
from sgret.progress import silent

CONTENT = bytes(range(256)) * 40


def archive(year):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as made:
        for name in (f"captions_train{year}", f"captions_val{year}", f"instances_val{year}"):
            made.writestr(f"annotations/{name}.json", CONTENT)
    return data.getvalue()


ARCHIVES = {f"/annotations_trainval{year}.zip": archive(year) for year in (2014, 2017)}


class Mirror(BaseHTTPRequestHandler):
    """Sends at most `piece` bytes a request, and `budget` in all."""

    def do_GET(self):
        if (data := ARCHIVES.get(self.path)) is None:
            return self.send_error(404)
        state = self.server
        start = int(self.headers["Range"][6:-1]) if state.ranges else 0
        self.send_response(206 if state.ranges else 200)
        self.send_header("Content-Length", len(data) - start)
        self.end_headers()
        piece = data[start:][: min(state.piece, state.budget - state.sent)]
        state.sent += len(piece)
        return self.wfile.write(piece)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        vars(server).update(ranges=True, piece=10**9, budget=10**9, sent=0)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(folder, mirror):
    return {
        path.name: path.read_bytes() for path, _ in download("coco", folder, mirror.url, silent)
    }


def test_the_command_takes_the_captions_and_keeps_what_is_there(sgret, mirror, tmp_path):
    (tmp_path / "data/coco").mkdir(parents=True)
    (tmp_path / "data/coco/captions_val2017.json").write_text("mine")

    result = sgret("download", "coco", "--data", "data", "--mirror", mirror.url)

    assert result.stdout.count("Fetched") == 3
    found = [path.read_bytes() for path in sorted(tmp_path.glob("data/coco/[!.]*"))]
    assert found == [CONTENT, CONTENT, CONTENT, b"mine"]


@pytest.mark.parametrize(("ranges", "piece", "again"), [(True, 3000, 0), (False, 10**9, 5000)])
def test_a_broken_download_resumes_where_the_server_allows(mirror, tmp_path, ranges, piece, again):
    vars(mirror).update(budget=5000, piece=piece)
    with pytest.raises(SourceError, match="again to resume"):
        fetch(tmp_path, mirror)
    vars(mirror).update(budget=10**9, ranges=ranges)

    assert list(fetch(tmp_path, mirror).values()) == [CONTENT] * 4
    assert mirror.sent == sum(map(len, ARCHIVES.values())) + again


def test_pieces_that_do_not_fit_are_thrown_away(mirror, tmp_path):
    (tmp_path / "coco").mkdir()
    start = ARCHIVES["/annotations_trainval2017.zip"][:500]
    (tmp_path / "coco/annotations_trainval2017.zip.partial").write_bytes(start + b"other")

    with pytest.raises(SourceError, match="came damaged"):
        fetch(tmp_path, mirror)
    assert list(fetch(tmp_path, mirror).values()) == [CONTENT] * 4


def test_a_missing_file_is_named(mirror, tmp_path):
    with pytest.raises(SourceError, match=r"image_data\.json\.zip.*404"):
        list(download("visual-genome", tmp_path, mirror.url, silent))
