import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from pucore.cli import main
from pucore.experiments.sweep import Protocol, Sweep, run_sweep
from pucore.plots.style import method_colors
from pucore.reports.sweep import summary_table

FROZEN = Path(__file__).parents[1] / "stored" / "sweep-format-1.csv"
SMALL = Sweep(kappas=(0, 10), pis=(0.5,), seeds=2, methods=("naive", "pwe", "oracle"))


@pytest.fixture
def page(monkeypatch):
    monkeypatch.delenv("PUCORE_DATA_DIR", raising=False)
    script = "from dashboard.views.study import show; show()"
    return AppTest.from_string(script, default_timeout=60).run()


def choose_small(page):
    page.multiselect("sweep_kappas").set_value(list(SMALL.kappas))
    page.multiselect("sweep_pis").set_value(list(SMALL.pis))
    page.multiselect("sweep_methods").set_value(list(SMALL.methods))
    return page.number_input("seeds").set_value(SMALL.seeds).run()


def choose_small_table(page):
    choose_small(page).multiselect("sweep_datasets").set_value(["vote"])
    page.multiselect("sweep_methods").set_value(["naive", "nnpu"])
    page.number_input("seeds").set_value(1).run()


def charts(page):
    mounted = (json.loads(json.loads(el.proto.json)["json"]) for el in page.get("bidi_component"))
    return {chart["name"]: chart["figure"] for chart in mounted}


def upload(page, content):
    page.button_group("source").set_value("Open a result file").run()
    page.file_uploader[0].upload("sweep.csv", content, "text/csv")
    return page.run()


def test_it_says_how_big_the_sweep_is_and_waits(page):
    assert any(f"**{Sweep().size} fits**" in text.value for text in page.markdown)
    assert not charts(page) and not page.exception


def test_a_sweep_gives_the_librarys_numbers(page):
    choose_small(page).button[0].click().run()
    expected = summary_table(run_sweep(SMALL, jobs=1))
    assert page.dataframe[0].value.to_numpy().tolist() == [
        [*map(float, row[2:4]), *row[4:]] for row in expected.cells()
    ]
    assert set(charts(page)) == {
        "winners",
        *(
            f"{metric}-by-{axis}"
            for metric in ("accuracy", "eta_error")
            for axis in ("kappa", "pi")
        ),
    }
    assert len(page.download_button) == 4
    # “Every fit” is gathered only at a click, which reruns nothing.
    assert page.session_state["sweep_saved"] == {}
    assert page.download_button[-1].proto.ignore_rerun


def test_a_sweep_too_big_is_refused_with_its_command(page, capsys):
    page.multiselect("sweep_methods").set_value(["lbe-mlp", "lbe-lf"])
    page.number_input("seeds").set_value(100).run()
    assert "**2,400 fits**" in page.warning[0].value and "too big" in page.warning[0].value
    assert not page.button
    assert main([*shlex.split(page.code[0].value)[1:], "--dry-run"]) == 0
    assert capsys.readouterr().out.startswith("2,400 fits")


def test_tables_come_from_the_hosts_folder_and_are_never_downloaded(page, monkeypatch, tmp_path):
    choose_small_table(page)
    assert "downloads nothing" in page.warning[0].value and not page.button
    rows = pd.DataFrame({"a": range(60), "b": [1, 5, 2] * 20, "y": [0] * 30 + [1] * 30})
    rows.to_csv(tmp_path / "vote.csv", index=False)
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path))
    page.run().button[0].click().run()
    assert len(page.dataframe[0].value) == 2
    assert any("Jeff Schlimmer" in caption.value for caption in page.caption)


def test_a_data_folder_that_is_not_there_yet_hinders_no_sweep(page, monkeypatch, tmp_path):
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path / "later"))
    assert "Run the sweep" in [button.label for button in page.run().button]


def test_an_empty_list_is_answered_in_words(page):
    page.multiselect("sweep_pis").set_value([]).run()
    assert "at least one value" in page.info[0].value and not page.exception


def test_an_unfinished_file_with_strange_names_opens(page):
    content = FROZEN.read_bytes().replace(b"naive", b"![x](y)<b>")[:-700]
    upload(page, content)
    assert not page.exception
    assert len(page.dataframe[0].value) == 4
    names = [trace.get("name") for trace in charts(page)["accuracy-by-kappa"]["data"]]
    assert any("&lt;b&gt;" in name for name in filter(None, names))


def test_a_files_protocol_is_on_the_page_and_in_the_exports(page, tmp_path):
    protocol = Protocol(n=400, variance=2.0, negatives=0.1, replace=True)
    sweep = Sweep(kappas=(0,), pis=(0.6,), methods=("naive",), seeds=2, protocol=protocol)
    table = summary_table(run_sweep(sweep, tmp_path / "fits.csv", jobs=1))
    upload(page, (tmp_path / "fits.csv").read_bytes())
    said = "A shape has 400 training points, of variance 2."
    more = "10% of the negatives get a label. Labels are drawn with replacement."
    assert f"{said} {more}" in [caption.value for caption in page.caption]
    assert all(said in text for text in (table.to_csv(), table.to_markdown(), table.to_latex()))


def test_another_file_is_refused_in_words(page):
    upload(page, b"name,age\nAda,36\n")
    assert "not a result file" in page.error[0].value and not page.exception


def test_a_cut_file_marks_its_unfinished_cells_and_names_no_winner_there(page):
    lines = FROZEN.read_bytes().splitlines(keepends=True)
    upload(page, b"".join(lines[:-5]))
    assert charts(page)["winners"]["data"][0]["text"][-1] == "Unfinished<br>7 of 12 fits"
    assert any("1 is unfinished" in text.value for text in page.markdown)
    assert "not run)" in page.dataframe[0].value.iloc[-1]["LBE-LF"]


def test_the_command_runs_as_given(page, monkeypatch, tmp_path):
    rows = pd.DataFrame({"a": range(60), "y": [0] * 30 + [1] * 30})
    rows.to_csv(tmp_path / "vote.csv", index=False)
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path))
    choose_small_table(page)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sweep.csv").write_text("something else")
    assert main([*shlex.split(page.code[0].value)[1:], "--jobs", "1"]) == 0


def test_every_curve_has_its_own_colour():
    names = ["nnpu", "pubn", "nnpu(gamma=0.1)", "pubne", "lbe-lf", "bagging", "self-pu"]
    assert len(set(method_colors(names).values())) == len(names)


def test_a_narrower_grid_drops_no_finished_fit_and_every_fit_holds_them_all(page, monkeypatch):
    shown = []
    monkeypatch.setattr("dashboard.views.study.show_results", lambda *given: shown.append(given))
    choose_small(page).button[0].click().run()
    page.number_input("seeds").set_value(1).run().button[0].click().run()
    last, every = shown[-1]
    assert (len(last), len(every())) == (SMALL.size // 2, SMALL.size)
    page.multiselect("sweep_kappas").set_value([0]).run().button[0].click().run()
    assert len(page.session_state["sweep_fits"][SMALL.protocol]) == SMALL.size
