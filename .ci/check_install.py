"""Install pucore as a stranger would, from a wheel and from a git URL, and use it elsewhere.

Both are built from the last commit, so a file that was never added fails here.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
TABLE = """
import pandas, pucore
X, y = pucore.make_gaussians(300, random_state=0)
pandas.DataFrame({"a": X[:, 0], "b": X[:, 1], "sick": y}).to_csv("table.csv", index=False)
"""
PAGES = """
import pathlib, dashboard
from streamlit.testing.v1 import AppTest
folder = pathlib.Path(dashboard.__file__).parent
assert "site-packages" in folder.parts, folder
page = AppTest.from_file(str(folder / "app.py"), default_timeout=120)
page.query_params["methods"] = ["naive", "lbe-lf"]
page.run()
assert page.slider and not page.exception and not page.error, (page.exception, page.error)
"""


def run(*command: object, cwd: Path) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def check_dashboard(scripts: Path, folder: Path) -> None:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [scripts / "pucore-dashboard", "--no-browser", "--port", str(port)]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(240):
                try:
                    direct.open(f"http://127.0.0.1:{port}/", timeout=30).close()
                    return
                except OSError:
                    if server.poll() is not None:
                        break
                    time.sleep(0.5)
            sys.exit("The installed dashboard did not answer.")
        finally:
            server.kill()


def check_commands(scripts: Path, folder: Path) -> None:
    folder.mkdir()
    run(scripts / "python", "-c", TABLE, cwd=folder)
    compare = "compare table.csv --label sick --positive 1 --simulate boundary --json"
    more = "--methods naive,lbe-lf --report report.html"
    result = json.loads(run(scripts / "pucore", *f"{compare} {more}".split(), cwd=folder))
    assert result["rows"] == 300 and not any(m["error"] for m in result["methods"]), result
    sweep = "sweep --data gaussians --methods naive --seeds 1 --jobs 1 --out sweep.csv"
    run(scripts / "pucore", *sweep.split(), cwd=folder)
    assert "naive" in (folder / "sweep.csv").read_text(encoding="utf-8")
    run(scripts / "python", "-c", PAGES, cwd=folder)
    check_dashboard(scripts, folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        run("git", "clone", "--quiet", REPOSITORY, "source", cwd=top)
        venv.create(top / "env", with_pip=True)
        scripts = top / "env" / "bin"
        pip = scripts / "python", "-m", "pip", "--quiet"
        run(*pip, "wheel", "--no-deps", top / "source", cwd=top)
        (wheel,) = top.glob("pucore-*.whl")
        pins = "--no-compile", "--constraint", REPOSITORY / "requirements.txt"
        run(*pip, "install", *pins, wheel, cwd=top)
        check_commands(scripts, top / "from-wheel")
        run(*pip, "uninstall", "--yes", "pucore", cwd=top)
        run(*pip, "install", *pins, f"git+{(top / 'source').as_uri()}", cwd=top)
        check_commands(scripts, top / "from-git")
    print("The wheel and the git URL both install and run.")


if __name__ == "__main__":
    main()
