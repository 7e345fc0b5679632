import numpy as np
import pytest

from pucore import InputError
from pucore.experiments.sweep import Protocol
from pucore.experiments.sweep.plan import FitKey
from pucore.experiments.sweep.results import as_frame, make_row
from pucore.experiments.sweep.summary import compared, winners, with_planned_runs
from pucore.plots.sweep import sweep_curves, winner_map
from pucore.reports.sweep import summary_table, trouble, who_wins

BASE = np.array([0.6, 0.7, 0.8, 0.9])
JITTER = np.array([0.001, -0.002, 0.002, -0.001])


def results_of(metric="accuracy", **by_kappa):
    """Results from ``k0={method: scores}``, with one score a seed."""
    return as_frame(
        make_row(
            FitKey("vote", "boundary", float(key[1:]), 0.5, seed, 0, method),
            Protocol(),
            **{metric: score, "error": "it broke" if np.isnan(score) else ""},
        )
        for key, methods in by_kappa.items()
        for method, scores in methods.items()
        for seed, score in enumerate(scores)
    )


def test_tests_are_paired_whatever_the_order_of_the_lines():
    # A gap of 0.02 is far below the spread over seeds, so only pairing can find it.
    scores = {"lbe-lf": BASE, "naive": BASE - 0.02 + JITTER, "pwe": BASE + 0.02 + JITTER}
    results = results_of(k0={**scores, "upu": BASE[::-1]}).sample(frac=1, random_state=0)
    table = summary_table(results)
    shown = dict(zip(table.columns, table.cells()[0], strict=True))
    assert shown["LBE-LF"] == shown["uPU"] == f"0.750 ± {BASE.std(ddof=1):.3f}"
    assert (shown["Naive"][-1], shown["PWE"][-1]) == ("▼", "▲")
    assert "Jeff Schlimmer" in table.note


def test_a_lower_error_of_eta_is_better():
    table = summary_table(
        results_of("eta_error", k0={"lbe-lf": BASE, "pwe": BASE - 0.1 + JITTER}), "eta_error"
    )
    assert [(cell.mark, cell.best) for cell in table.rows[0][4:]] == [("", False), ("▲", True)]
    with pytest.raises(InputError, match="No fit here has a value for eta_error"):
        summary_table(results_of(k0={"naive": BASE}), "eta_error")


def test_neither_the_ceiling_nor_a_method_that_failed_can_win():
    results = results_of(
        k0={"oracle": BASE + 0.1, "naive": BASE, "pwe": [1, 1, np.nan, np.nan]},
        k10={"oracle": BASE + 0.1, "naive": BASE, "pwe": BASE + 0.05 + JITTER},
    )
    assert [(w.method, w.clear) for w in winners(results)] == [("naive", False), ("pwe", True)]
    assert "PWE is clearly ahead in 1; 1 is too close" in who_wins(results)
    assert trouble(results) == ["PWE failed in 2 of 8 fits: it broke"]
    assert "(2 failed)" in summary_table(results).cells()[0][5]
    assert winner_map(results).data[0].text == ("≈ Naive<br>0.750", "PWE<br>0.800")


def test_curves_are_means_in_bands_and_names_stay_text():
    results = results_of(k10={"<b>x": BASE - 0.1}, k2={"<b>x": BASE})
    band, line = sweep_curves(results, "accuracy", "kappa").data
    sd = BASE.std(ddof=1)
    assert (line.x, line.name) == (("2", "10"), "&lt;b&gt;x")
    assert line.y == pytest.approx([0.75, 0.65])
    assert band.y == pytest.approx([0.75 + sd, 0.65 + sd, 0.65 - sd, 0.75 - sd])


def test_two_finished_sweeps_in_one_file_are_each_shown_as_they_were_run():
    first, second = {"naive": BASE, "pwe": BASE + 0.1}, {"naive": BASE[:2], "upu": BASE[:2]}
    fewer_seeds = {name: scores[:2] for name, scores in first.items()}
    results = results_of(k0=first, k1=first, k2=fewer_seeds, k3=fewer_seeds, k4=second)
    assert all(winner.finished for winner in winners(results))
    assert "not run" not in summary_table(results).to_text()


def test_a_slice_knows_of_the_runs_that_a_stopped_sweep_left_out():
    results = results_of(k0={"naive": BASE, "pwe": BASE}, k1={"naive": BASE[:2], "pwe": BASE[:1]})
    planned = with_planned_runs(results)
    row = summary_table(planned[planned["kappa"] == 1]).cells()[0]
    assert row == summary_table(results).cells()[1]
    assert row[4].endswith("(2 not run)") and row[5].endswith("(3 not run)")


def test_a_count_with_nothing_to_count_is_no_failure_and_bold_type_has_a_key():
    results = results_of(k0={"naive": BASE, "pwe": BASE + 0.1}, k1={"naive": BASE, "pwe": BASE})
    results = results.assign(review=300, count_error=np.where(results["kappa"], 0.5, np.nan))
    assert summary_table(results, "count_error").cells()[0][5:] == ["Nothing left unchecked"] * 2
    table = summary_table(results)
    assert all("Bold type marks" in text for text in (table.to_markdown(), table.to_latex()))


def test_folds_of_a_table_are_weaker_evidence_than_fresh_samples_of_a_shape():
    table = results_of(k0={"lbe-lf": BASE, "pwe": BASE + 0.0035 + JITTER})  # t is 3.8, on 3 d.f.
    shape = table.assign(dataset="gaussians")
    assert [summary_table(r).rows[0][5].mark for r in (table, shape)] == ["", "▲"]
    assert [winners(r)[0].clear for r in (table, shape)] == [False, True]
    assert compared(table, "accuracy", "lbe-lf", corrected=False)["pwe"].mark == "▲"
