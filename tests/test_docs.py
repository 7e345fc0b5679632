"""The README's and the docs' examples print what they show, and their links lead somewhere."""

import re
import shlex
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

import pucore
from pucore.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language="python"):
    """Each example's code, with the block of text that follows it, which is what it prints."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_print_what_it_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for code, shown in examples(page):
        exec(compile(code, page.name, "exec"), namespace)
        assert comparable(capsys.readouterr().out) == comparable(shown), code
    assert any(shown for _, shown in examples(page))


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
            assert (program, arguments[0]) == ("python", "-c")
            exec(arguments[1], {})


def test_the_readmes_commands_print_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ((code, shown),) = (example for example in examples(PAGES[0], "sh") if example[1])
    run_shell(code)
    assert comparable(shown) in comparable(capsys.readouterr().out)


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
