import socket

import pytest

from dashboard.launcher import main
from dashboard.owner import address_for_others


def complaint(arguments, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    assert stopped.value.code == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    "arguments", [["--port", "x"], ["--port", "70000"], ["--address", " "], ["--colour"]]
)
def test_a_bad_argument_gets_one_line(arguments, capsys):
    assert arguments[0] in complaint(arguments, capsys)


def test_a_busy_port_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"port {port} is in use" in complaint(["--port", str(port)], capsys)


def test_it_serves_on_loopback_with_one_numeric_thread(monkeypatch):
    environment, served = {}, []
    monkeypatch.setattr("os.environ", environment)
    monkeypatch.setattr("dashboard.launcher._why_cannot_listen", lambda *_: None)
    monkeypatch.setattr("dashboard.server.serve", lambda *given: served.append(given))
    assert main(["--no-browser"]) == 0
    assert served == [("127.0.0.1", 8501, "", False)]
    assert environment["OMP_NUM_THREADS"] == environment["OPENBLAS_NUM_THREADS"] == "1"


@pytest.mark.parametrize(
    ("listens", "host", "given", "advice"),
    [
        ("0.0.0.0", "localhost", "lab-7", "IP address"),
        ("127.0.0.1", "127.0.0.1", "127.0.0.1", "only on this computer"),
        ("127.0.0.1", "proxy.example", "proxy.example", ""),
    ],
)
def test_a_link_for_others_is_one_that_they_can_reach(monkeypatch, listens, host, given, advice):
    monkeypatch.setattr("streamlit.get_option", lambda _: listens)
    monkeypatch.setattr("socket.gethostname", lambda: "lab-7")
    link, said = address_for_others(f"http://{host}:8501/?a=1")
    assert link == f"http://{given}:8501/?a=1" and advice in said and bool(said) == bool(advice)
