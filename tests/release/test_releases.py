"""What each release offers must keep working.

The files beside this one were written by the releases. Users' programs and files look like them,
so never edit or regenerate them: a later release gets files of its own.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import pkgutil
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

import pucore
from dashboard import launcher, links, pages
from dashboard.views.lessons import LESSONS
from pucore import cli
from pucore.data.examples import EXAMPLES
from pucore.evaluation.scene import make_scene
from pucore.evaluation.sweep import Sweep, read_results, run_sweep, summary_table

HERE = Path(__file__).parent
RELEASES = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(HERE.glob("*.json"))}
UNDOCUMENTED = {"contrasts", "telling"}  # no release's docs showed these, and they are gone
each_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def each(part):
    cases = [
        pytest.param(name, released, id=f"{commit}-{name}")
        for commit, release in RELEASES.items()
        for name, released in release.get(part, {}).items()
    ]
    return pytest.mark.parametrize(("name", "released"), cases)


def arguments(function):
    """Those that may be given by position, in order; all by name; and those without a default."""
    found = inspect.signature(function).parameters.values()
    named = [p for p in found if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return {
        "positional": [p.name for p in named if p.kind is not p.KEYWORD_ONLY],
        "named": [p.name for p in named],
        "required": [p.name for p in named if p.default is p.empty],
    }


def members(value):
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {name for name in (*dir(value), *(f.name for f in fields)) if name[0] != "_"}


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
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLES.values():
        (tmp_path / example.file_name).write_bytes(example.make())
    shutil.copy(HERE / "sheet-format-1.csv", tmp_path)
    return tmp_path


@each_release
def test_the_names_in_pucore_and_of_its_methods(release):
    assert set(release["all"]) <= set(pucore.__all__) <= set(dir(pucore))
    for name, estimator in release["methods"].items():
        assert type(pucore.make_method(name)) is getattr(pucore, estimator)
        assert set(release["method record"]) <= members(pucore.METHODS[name])


@each_release
def test_every_function_takes_its_arguments(release):
    for name, released in release["calls"].items():
        now = arguments(pkgutil.resolve_name(name))
        assert now["positional"][: len(released["positional"])] == released["positional"], name
        assert set(released["named"]) <= set(now["named"]), name
        assert set(now["required"]) <= set(released["required"]), name


@each("fitted")
def test_a_fitted_method_has_its_attributes(name, released):
    X, y = pucore.make_gaussians(100, random_state=0)
    short = {"max_iter": 2} if pucore.METHODS[name].network else {}
    model = pucore.make_method(name, random_state=0, **short)
    model.fit(X, pucore.label_positives(X, y, random_state=0).s)
    assert set(released) <= members(model)


@each_release
def test_results_have_their_attributes(release, folder):
    namespace = {}
    exec(release["results"]["program"], namespace)
    for expression, released in release["results"]["members"].items():
        assert set(released) - UNDOCUMENTED <= members(eval(expression, namespace)), expression


@each("keywords")
def test_open_keywords_are_still_known(name, released):
    required = {"label": "s", "positive": 1} if name == "compare" else {}
    with pytest.raises(pucore.InputError, match="Choose from") as refusal:
        getattr(pucore, name)(b"x,s\n1,1\n", zzz=0, **required)
    assert set(released) <= set(re.findall(r"\w+", str(refusal.value)))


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


@each("counts")
def test_a_sheet_of_format_1_gives_its_count(name, released, folder):
    hidden = json.loads(output(name))["hidden"]
    assert {end: hidden[end] for end in released} == pytest.approx(released)


@each("scores")
def test_a_file_of_scores_has_its_columns(name, released, folder):
    output(name)
    assert list(pd.read_csv("scores.csv"))[: len(released)] == released


@each_release
def test_the_routes(release, monkeypatch):
    monkeypatch.setattr("streamlit.Page", lambda _, **page: page)
    routes = {"/" if page["default"] else f"/{page['url_path']}" for page in pages.make_pages()}
    assert set(release["routes"]) <= routes
    for number, controls in release["lessons"].items():
        now = {control.name: control for control in LESSONS[number].controls}
        for name, values in controls.items():
            assert [now[name].read(str(value)) for value in values] == values


@each("links")
def test_a_version_1_link_gives_its_view_and_its_sample(name, released):
    view = links.read_query(parse_qs(urlsplit(released["link"]).query))
    assert released["view"].items() <= json.loads(json.dumps(view.values())).items()
    scene = make_scene(view.settings)
    assert scene.X[0].tolist() == pytest.approx(released["first row"])
    assert scene.labeling.s.nonzero()[0].sum() == released["sum of labeled positions"]


def test_a_sweep_file_of_format_1_opens_whole_and_resumes(folder):
    content = (HERE / "sweep-format-1.csv").read_bytes()
    (folder / "old.csv").write_bytes(content)
    plain, results = pd.read_csv("old.csv"), read_results("old.csv")
    numbers = list(plain.drop(columns=["format", "warnings", "error"]))
    pd.testing.assert_frame_equal(results[numbers], plain[numbers])
    assert summary_table(results).columns[4:] == ("Naive", "PWE", "LBE-LF", "Supervised")

    counts = []
    grown = Sweep(kappas=(0,), pis=(0.3,), seeds=1, methods=("naive", "upu"))
    run_sweep(grown, "old.csv", jobs=1, progress=lambda done, total: counts.append(done))
    assert counts == [1, 2]
    resumed = read_results("old.csv")
    assert len(resumed) == len(plain) + 1
    pd.testing.assert_frame_equal(resumed[numbers][:-1], plain[numbers])


def test_a_sweep_file_of_format_2_opens_whole_and_resumes(folder):
    shutil.copy(HERE / "sweep-format-2.csv", "old.csv")
    plain, counts = pd.read_csv("old.csv"), []
    grown = Sweep(kappas=(0, 5), pis=(0.3,), seeds=1, methods=("naive", "lbe-lf", "upu"))
    run_sweep(grown, "old.csv", jobs=1, progress=lambda done, total: counts.append(total - done))
    resumed = read_results("old.csv")
    assert len(resumed) == len(plain) + 2 and counts[0] == 2
    numbers = list(plain.select_dtypes("float").dropna(axis=1))
    pd.testing.assert_frame_equal(resumed[numbers][:-2], plain[numbers], check_dtype=False)


def test_a_saved_forest_gives_its_old_scores_on_training_rows_and_on_new_ones():
    expected = pd.read_csv(HERE / "forest-format-1.csv")
    scored, _ = pucore.load_model(HERE / "forest-format-1.pucore").predict(expected[["a", "b"]])
    for name in ("p_positive", "p_hidden"):
        assert scored[name].tolist() == pytest.approx(expected[name].tolist())
