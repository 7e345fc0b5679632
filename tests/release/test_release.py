"""A program that follows the docs of the last release keeps working.

The JSON file holds what those docs and the commands' help showed. Never edit it to pass a test.
"""

import contextlib
import io
import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import pucore
from dashboard import launcher
from pucore import cli
from pucore.data.examples import EXAMPLES

pytestmark = pytest.mark.usefixtures("small_forests")
RELEASE = json.loads(Path(__file__).with_name("618d885.json").read_text("utf-8"))


def each(part):
    return pytest.mark.parametrize(("name", "released"), RELEASE[part].items(), ids=RELEASE[part])


def keys(value, path=""):
    """Every path of keys in some JSON."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict):
        return set()
    paths = {f"{path}/{key}": item for key, item in value.items()}
    return {*paths, *(key for inner, item in paths.items() for key in keys(item, inner))}


def output(line):
    program, *words = shlex.split(line)
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            status = (cli.main if program == "pucore" else launcher.main)(words)
        except SystemExit as stop:
            status = stop.code
    assert status == 0
    return printed.getvalue()


def flags(command):
    return set(re.findall(r"(?:^  |, )(--[a-z-]+)", output(f"{command} --help"), re.M))


@pytest.fixture
def folder(tmp_path, monkeypatch, stored):
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLES.values():
        (tmp_path / example.file_name).write_bytes(example.make())
    shutil.copy(stored / "sheet-format-1-patients.csv", "sheet-format-1.csv")
    return tmp_path


def test_the_names_in_pucore_and_of_its_methods():
    assert set(RELEASE["all"]) <= set(pucore.__all__) <= set(dir(pucore))
    for name, estimator in RELEASE["methods"].items():
        assert type(pucore.make_method(name)) is getattr(pucore, estimator)


@pytest.mark.slow  # the same calls are in today's docs, whose examples are always run
@each("programs")
def test_the_programs_of_its_docs_run(name, released, folder):
    namespace = {"__name__": "example"}
    program = "\n".join(released).replace('scored[["p_positive"]]', 'scored[["score"]]')
    exec(compile(program, name, "exec"), namespace)  # with the changelog's upgrade step
    assert len(namespace) > 2


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_the_reference_is_written_by_its_module(folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["reference", "methods.md"])
    runpy.run_module("pucore.methods.reference", run_name="__main__")
    assert "## LBE-LF" in (folder / "methods.md").read_text(encoding="utf-8")


@each("flags")
def test_a_command_has_its_flags(name, released):
    assert set(released) <= flags(name)


@each("json")
def test_json_has_its_keys(name, released, folder):
    assert set(released) <= keys(json.loads(output(name)))


@each("scores")
def test_a_file_of_scores_has_its_columns(name, released, folder):
    output(name)
    assert list(pd.read_csv("scores.csv"))[: len(released)] == released
