import socket

import pytest

from dashboard.launcher import main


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
    monkeypatch.setattr("dashboard.launcher._obstacle", lambda *_: None)
    monkeypatch.setattr("dashboard.server.serve", lambda *where, **how: served.append((where, how)))
    assert main(["--no-browser"]) == 0
    assert served == [(("127.0.0.1", 8501), {"open_browser": False})]
    assert environment["OMP_NUM_THREADS"] == environment["OPENBLAS_NUM_THREADS"] == "1"
