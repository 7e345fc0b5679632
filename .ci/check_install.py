"""Install pucore as a stranger would, from a wheel and from a git URL, and use it elsewhere.

Both are built from the last commit, so a file that was never added fails here. The clean
environment has only what the wheel declares that it needs. To save installing that a second time,
it is linked from the environment that runs this script.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from zipfile import Path as ZipPath

from packaging.requirements import Requirement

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
assert not page.exception and not page.error, (page.exception, page.error)
assert "pucore_stage" in [part.proto.component_name for part in page.get("bidi_component")]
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
            for _ in range(1200):
                try:
                    direct.open(f"http://127.0.0.1:{port}/", timeout=30).close()
                    return
                except OSError:
                    if server.poll() is not None:
                        break
                    time.sleep(0.1)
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


def link_dependencies(needs: Iterable[str], site: Path, extras: Iterable[str] = ()) -> None:
    """Link the packages that are needed, and those that they need."""
    for need in map(Requirement, needs):
        if need.marker and not any(need.marker.evaluate({"extra": e}) for e in ("", *extras)):
            continue
        for package in metadata.distributions(name=need.name):
            names = {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}
            new = [name for name in names if not (site / name).exists()]
            for name in new:
                (site / name).symlink_to(str(package.locate_file(name)))
            if new or need.extras:
                link_dependencies(package.requires or (), site, need.extras)


def installed_files(site: Path) -> dict[Path, bytes]:
    files = (file for name in ("pucore", "dashboard") for file in (site / name).rglob("*"))
    return {file: file.read_bytes() for file in files if file.is_file() and file.suffix != ".pyc"}


def main() -> None:
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        run("git", "clone", "--quiet", REPOSITORY, "source", cwd=top)
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", top / "source", cwd=top)
        (wheel,) = top.glob("pucore-*.whl")
        (described,) = (part for part in ZipPath(wheel).iterdir() if part.suffix == ".dist-info")

        venv.create(top / "env", symlinks=True)
        scripts, (site,) = top / "env" / "bin", top.glob("env/lib/python*/site-packages")
        link_dependencies(metadata.PathDistribution(described).requires or (), site)
        pip = sys.executable, "-m", "pip", "--python", scripts / "python"
        # pip must never replace a linked package, since that would remove the original's files.
        install = *pip, "install", "--no-compile", "--no-deps"

        run(*install, wheel, cwd=top)
        run(*pip, "check", cwd=top)
        check_commands(scripts, top / "elsewhere")
        from_wheel = installed_files(site)
        run(*pip, "uninstall", "--yes", "pucore", cwd=top)
        assert not installed_files(site)

        run(*install, f"git+{(top / 'source').as_uri()}", cwd=top)
        assert installed_files(site) == from_wheel, "The git URL gives other files than the wheel."
        for command in ("pucore", "pucore-dashboard"):
            run(scripts / command, "--help", cwd=top)
    print("The wheel and the git URL both install and run.")


if __name__ == "__main__":
    main()
