import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from pucore.cli import main
from pucore.data import nhanes
from pucore.data.examples import fetched_examples


@contextmanager
def mirror(answer, missing=0):
    """A server on loopback. ``answer`` gives a path's bytes, or None."""

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            content = answer(self.path)
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"") + missing))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_the_surveys_files_give_the_known_tables(shared_data, capsys):
    def answer(path):
        _, year, _, name = path.split("/")
        assert {"2015": "_I.xpt", "2017": "_J.xpt"}[year] == name[-6:]
        return (shared_data / "natural" / "nhanes-raw" / f"{name}.gz").read_bytes()

    assert not fetched_examples()
    with mirror(answer) as url:
        assert main(["fetch", "nhanes", "--url", url]) == 0
    said = capsys.readouterr().out
    assert "9,422 rows, 1,448 labeled, 315 hidden" in said
    assert "9,422 rows, 368 labeled, 1,449 hidden" in said
    assert "8 is 16 or more" in said
    assert list(fetched_examples()) == ["diabetes", "kidney"]
    for condition in nhanes.CONDITIONS:
        known = pd.read_csv(shared_data / "natural" / f"{condition}.csv.gz")
        ours = pd.read_csv(nhanes.table_path(condition))
        pd.testing.assert_frame_equal(ours, known, check_dtype=False, atol=0.011)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "Could not download"), (b"<html>Moved".ljust(800), "is not the survey's file")],
)
def test_a_failed_download_names_the_file_and_writes_nothing(content, cause, tmp_path, capsys):
    with mirror(lambda _: content) as url:
        assert main(["fetch", "nhanes", "--url", url]) == 2
    error = capsys.readouterr().err
    assert cause in error and "DEMO_I.xpt" in error
    assert not list(tmp_path.iterdir())


def test_a_download_that_is_cut_between_two_records_is_refused(capsys):
    with mirror(lambda _: b" " * 800, missing=80) as url:
        assert main(["fetch", "nhanes", "--url", url]) == 2
    assert "Could not download" in capsys.readouterr().err


def test_the_filtration_rate_at_the_formulas_knots():
    rates = nhanes.egfr(pd.Series([0.9, 1.8, 0.7]), pd.Series([0, 0, 50]), pd.Series([0, 0, 1]) > 0)
    assert rates.tolist() == pytest.approx([142, 142 / 2**1.2, 142 * 1.012 * 0.9938**50])
