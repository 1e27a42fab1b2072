"""URLs and OpenML, against a server on the loopback interface."""

import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from runner.cli import main
from runner.datasets.reading import read_data
from runner.datasets.sources import downloads
from runner.errors import InputError
from runner.settings import Limits

ARFF = b"""@relation visits
@attribute id numeric
@attribute ill {no,yes}
@attribute 'body mass' numeric
@attribute ward {a,b}
@attribute age numeric
@data
1,no,61.5,a,31
2,yes,70,b,45
"""
DESCRIPTION = "/api/v1/json/data/7"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path, (404, {}, b""))
        if isinstance(page, list):
            page = page.pop(0)
        if page is None:
            self.server.finished.wait()
            return
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """Serves ``pages``: a body, or (status, headers, body), or None for no answer, or a list of these in turn."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.finished = {}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv(downloads.OPENML_VARIABLE, server.url)
        monkeypatch.setattr(downloads, "RETRY_SECONDS", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def publish(server, **fields):
    description = {"url": f"{server.url}/visits.arff", "md5_checksum": hashlib.md5(ARFF).hexdigest()}
    description |= {"id": "7", "status": "active", "default_target_attribute": "ill"} | fields
    server.pages[DESCRIPTION] = json.dumps({"data_set_description": description}).encode()
    server.pages["/visits.arff"] = ARFF


def cached():
    return list(Path("cache").glob("*"))


def test_a_url_is_downloaded_once(server):
    server.pages["/my%20visits.csv.gz?raw=1"] = (302, {"Location": "/blob"}, b"")
    server.pages["/blob"] = gzip.compress(b"x;y\n1,5;u\n2;v\n")
    for _ in range(2):
        data = read_data(f"{server.url}/my%20visits.csv.gz?raw=1")
        assert (data.name, data.frame["x"].tolist()) == ("my visits", [1.5, 2])
    assert len(server.asked) == 2


def test_an_address_never_chooses_the_path_of_its_copy(server, tmp_path):
    server.pages["/..%2F..%2Fx.arff"] = (200, {"Content-Disposition": 'attachment; filename="../x.arff"'}, ARFF)
    read_data(f"{server.url}/..%2F..%2Fx.arff")
    assert [path.parent.name for path in tmp_path.rglob("*") if path.is_file()] == ["cache"]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, {}, b"<html>"), "the server answered 404: Not Found"),
        ((503, {}, b""), "the server answered 503"),
        (b"\n<!DOCTYPE html><p>Sign in", "the server sent a web page"),
        (b"", "an empty file"),
        ((200, {"Content-Length": 10_000}, ARFF), "the connection broke off"),
        ((302, {"Location": "/visits.arff"}, b""), "redirects"),
        ((302, {"Location": "http://[broken"}, b""), "the download failed"),
        (None, "no answer within"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"1" * 1_100_000)), "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_download_names_its_cause_and_is_tried_again(server, monkeypatch, page, message):
    url = f"{server.url}/visits.arff"
    server.pages["/visits.arff"] = page
    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"^{url}: .*{message}"):
        patch.setattr(downloads, "TIMEOUT_SECONDS", 0.1 if page is None else 30)
        read_data(url, limits=Limits(unzipped_mb=1))
    assert not cached()
    server.pages["/visits.arff"] = ARFF
    assert len(read_data(url).frame) == 2


def test_a_fault_in_a_downloaded_file_names_the_address(server):
    server.pages["/visits.arff"] = ARFF + b"3,maybe,1,a,2\n"
    with pytest.raises(InputError, match=f"^{server.url}/visits.arff, line 10: "):
        read_data(f"{server.url}/visits.arff")


def test_a_cache_that_cannot_be_written_names_its_variable(server, save):
    save("cache", "a file")
    with pytest.raises(InputError, match="set ARFF_RUNNER_CACHE"):
        read_data(f"{server.url}/visits.arff")


@pytest.mark.parametrize("ignored", [["body mass", "ward"], '"body mass","ward"', "body mass, ward"])
def test_openml_gives_the_class_and_the_columns_to_ignore(server, ignored):
    publish(server, row_id_attribute="id", ignore_attribute=ignored)
    data = read_data("openml:7")
    assert (data.name, data.y.name, list(data.X)) == ("openml-7", "ill", ["age"])
    assert data.notes == ["Left out, as OpenML advises: id, body mass, ward."]


def test_the_users_keys_outrank_openmls(server):
    publish(server, ignore_attribute=["id", "ward"])
    data = read_data("openml:7", class_name="ward", group="id")
    assert (data.y.name, list(data.X)) == ("ward", ["id", "ill", "body mass", "age"])


def test_openml_works_offline_after_the_first_time(server, capsys):
    publish(server)
    assert main(["init", "--data", "openml:7"]) == 0
    server.pages.clear()
    assert main(["check", "experiment.toml"]) == 0
    assert 'openml-7: 2 rows, 4 attributes, 2 classes in "ill"' in capsys.readouterr().out
    assert server.asked == [DESCRIPTION, "/visits.arff"]


def test_several_targets_are_labels_and_a_withdrawn_dataset_gets_a_warning(server):
    publish(server, default_target_attribute="ill,ward", status="deactivated")
    data = read_data("openml:7")
    assert data.labels == ["ill", "ward"]
    assert data.warnings == ['OpenML marks this dataset as "deactivated".']


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"md5_checksum": "0" * 32}, "checksum"),
        ({"default_target_attribute": "sick"}, 'its default target "sick" is not a column'),
        ({"url": "visits.arff"}, "does not describe a dataset"),
        ({"url": None}, "does not describe a dataset"),
    ],
)
def test_a_wrong_description_is_refused(server, fields, message):
    publish(server, **fields)
    with pytest.raises(InputError, match=f"^openml:7: .*{message}"):
        read_data("openml:7")


def test_a_download_with_the_wrong_checksum_is_mended_by_trying_again(server):
    publish(server, md5_checksum="0" * 32)
    with pytest.raises(InputError, match="try again"):
        read_data("openml:7")
    publish(server)
    assert len(read_data("openml:7").frame) == 2


@pytest.mark.parametrize(
    ("source", "page", "message"),
    [
        ("openml:7", (412, {}, b'{"error": {"code": "111", "message": "Unknown dataset"}}'), "412: Unknown dataset"),
        ("openml:7", b"Down for maintenance", "does not describe a dataset"),
        ("openml:7", b"[]", "does not describe a dataset"),
        ("http://[broken/a.arff", b"", "the download failed"),
        ("openml:iris", b"", "expected a dataset's number"),
        ("openml:../7", b"", "expected a dataset's number"),
    ],
)
def test_bad_addresses_and_openmls_errors(server, capsys, source, page, message):
    server.pages[DESCRIPTION] = page
    assert main(["inspect", source]) == 2
    assert message in capsys.readouterr().err
    assert not cached()


@pytest.mark.parametrize("busy", [(503, {}, b""), (412, {}, b'{"error": {"code": "107", "message": "Database"}}')])
def test_a_busy_server_is_asked_again(server, busy):
    publish(server)
    server.pages[DESCRIPTION] = [busy, busy, server.pages[DESCRIPTION]]
    assert read_data("openml:7").n_rows == 2


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"default_target_attribute": None}, "OpenML names no target"),
        ({"error": "Bad row"}, 'an error for this dataset: "Bad row"'),
        ({"warning": "Leaky"}, 'a warning for this dataset: "Leaky"'),
    ],
)
def test_doubts_in_openmls_description_are_passed_on(server, fields, warning):
    publish(server, **fields)
    assert warning in read_data("openml:7").warnings[0]
