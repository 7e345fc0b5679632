"""The README's and the docs' examples run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

import pucore
from pucore.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    assert len(namespace) > 2


def comparable(text):
    """The text on one line. Other versions than the pinned ones may draw other random numbers."""
    pins = (ROOT / "requirements.txt").read_text("utf-8").split()
    pinned = all(f"{name}=={version(name)}" in pins for name in ("numpy", "scipy", "scikit-learn"))
    return " ".join((text if pinned else re.sub(r"\d+", "0", text)).split())


def run_shell(code):
    for program, *arguments in map(shlex.split, code.splitlines()):
        if program == "pucore":
            assert main(arguments) == 0
        else:
            assert program == "python"
            subprocess.run([sys.executable, *arguments], check=True)


@pytest.mark.parametrize("language", ["python", "sh"])
def test_the_readmes_examples_print_what_it_shows(language, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    readme = (ROOT / "README.md").read_text("utf-8")
    shown = re.findall(rf"^```{language}\n([^`]*)```\n\n```text\n([^`]*)```", readme, re.M)
    assert shown
    for code, output in shown:
        if language == "sh":
            run_shell(code)
        else:
            exec(code, {})
        assert comparable(output) in comparable(capsys.readouterr().out)


def test_the_readme_counts_the_methods():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    assert f"library of {len(pucore.METHODS)} methods" in readme


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_lower_bounds_are_the_versions_that_are_tested():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    bounds = {re.match(r"[\w-]+>=[\d.]+", need)[0].replace(">=", "==") for need in needs}
    tested = set(re.findall(r"^\S+==\S+", (ROOT / ".ci/oldest.txt").read_text("utf-8"), re.M))
    torch = re.search(r"pytorch=([\d.]+)", (ROOT / ".ci/oldest").read_text("utf-8"))[1]
    assert bounds == {*tested, f"torch=={torch}"}
