import io
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Barrier, Thread
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import torch

from tests.data.sources import source
from xsteal.data import download
from xsteal.errors import InputError

TOY = {"toy/toy_A.txt": "1, 2\n2, 1", "toy/toy_graph_indicator.txt": "1\n1\n2", "toy/toy_graph_labels.txt": "1\n0"}


def zipped(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def serve(body, *, path="/toy.zip", unsent=0, tls=None, on_request=lambda: None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            on_request()
            self.send_response(200 if self.path == path else 404)
            self.send_header("Content-Length", str(len(body) + unsent))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def load(url, root):
    return source("tu", name="toy", url=url).load(root)


def contents(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_downloads_once(tmp_path):
    with serve(zipped(TOY | {"toy/toy_node_labels.txt": "0\n2\n1"})) as url:
        assert load(url, tmp_path / "new").graphs.rows.tolist() == [0, 2, 1]
    assert load(url, tmp_path / "new").labels.tolist() == [1, 0]


def test_downloads_mnist(tmp_path):
    file = io.BytesIO()
    torch.save([[{"x": torch.ones(2, 1), "edge_index": torch.tensor([[0], [1]]), "y": torch.tensor([7])}]], file)
    with serve(zipped({"MNIST_v2.pt": file.getvalue()}), path="/MNIST_v2.zip") as url:
        assert source("mnist", url=f"{url}/MNIST_v2.zip").load(tmp_path).labels.tolist() == [7]


def test_parallel_downloads_all_succeed(tmp_path):
    with serve(zipped(TOY), on_request=Barrier(3, timeout=10).wait) as url, ThreadPoolExecutor(3) as pool:
        assert [data.labels.tolist() for data in pool.map(load, [url] * 3, [tmp_path] * 3)] == [[1, 0]] * 3
    assert [path.name for path in tmp_path.iterdir()] == ["toy"]


def test_the_folder_appears_only_when_whole(tmp_path, monkeypatch):
    visible = []

    def copy(entry, target):
        visible.append((tmp_path / "toy").exists())
        shutil.copyfileobj(entry, target)

    monkeypatch.setattr(download, "copyfileobj", copy)
    with serve(zipped(TOY)) as url:
        load(url, tmp_path)
    assert visible == [False] * 3


def test_an_existing_folder_is_only_read(tmp_path):
    (tmp_path / "toy").mkdir()
    with serve(zipped(TOY)) as url, pytest.raises(InputError, match=r"no readable toy_A\.txt"):
        load(url, tmp_path)
    assert contents(tmp_path) == {"toy"}


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (b"", {"path": "/other.zip"}, "404"),
        (zipped(TOY), {"unsent": 10}, "IncompleteRead"),
        (b"<html>Log in</html>", {}, "no usable zip"),
        (zipped({"toy/toy_A.txt": "1, 2"}), {}, "lacks toy_graph_indicator.txt"),
        (zipped(TOY | {"../escaped": "x"}), {}, "leads out of it"),
        (bytes(2001), {}, "archive is over the limit"),
        (zipped(TOY | {"toy/toy_node_labels.txt": "0\n" * 1000}), {}, "unpacks to over the limit"),
    ],
    ids=["absent", "cut", "not a zip", "incomplete", "escapes", "too large", "unpacks too large"],
)
def test_a_failed_download_leaves_nothing(tmp_path, monkeypatch, body, options, message):
    monkeypatch.setattr(download, "MAX_BYTES", 2000)
    with serve(body, **options) as url, pytest.raises(InputError, match=message):
        load(url, tmp_path)
    assert not contents(tmp_path)


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_offline_says_what_to_put_where(tmp_path, monkeypatch, listening):
    monkeypatch.setattr(download, "TIMEOUT", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        url = f"http://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(InputError) as caught:
            load(url, tmp_path)
    for fact in (f"{url}/toy.zip", str(tmp_path / "toy" / "raw"), "toy_A.txt", "paths.data"):
        assert fact in str(caught.value)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_self_signed_server_is_refused_unless_trusted(tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext"
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serve(zipped(TOY), tls=tls) as url:
        with pytest.raises(InputError, match="CERTIFICATE_VERIFY_FAILED"):
            load(url, tmp_path)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
        assert load(url, tmp_path).labels.tolist() == [1, 0]
