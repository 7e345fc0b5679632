import io
import json

import numpy as np
import pandas as pd
import pytest

from pucore.metrics.estimate import Estimate
from pucore.reports.table import Report, ReportTable

TABLE = ReportTable(
    "Scores at 5%",
    ("Data", "κ", "Ours"),
    (
        ("=a|b_c", "1", Estimate(0.91234, 0.01, 5, mark="▲", best=True)),
        ("plain", "2", Estimate.of([np.nan])),
        ("absent", "3", None),
    ),
)


def test_an_estimate_counts_its_failed_runs():
    estimate = Estimate.of([1, 3, np.nan])
    assert (estimate.mean, estimate.sd) == (2, pytest.approx(2**0.5))
    assert estimate.text(1) == "2.0 ± 1.4 (1 failed)"


def test_markdown_and_latex_keep_names_as_text():
    assert r"| =a\|b\_c | 1 | **0.912 ± 0.010 ▲** |" in TABLE.to_markdown()
    latex = TABLE.to_latex()
    assert r"=a$|$b\_c & 1 & \textbf{0.912 $\pm$ 0.010 $\uparrow$} \\" in latex
    assert r"5\%" in latex and latex.isascii()


def test_csv_holds_unrounded_numbers_and_no_formula():
    frame = pd.read_csv(io.StringIO(TABLE.to_csv()))
    assert frame.iloc[0].tolist() == ["'=a|b_c", 1, 0.91234, 0.01, "▲"]
    assert frame["Ours"].isna().tolist() == [False, True, True]


def test_json_is_strict_even_with_a_failure():
    rows = json.loads(json.dumps(Report("", (TABLE,)).to_dict(), allow_nan=False))["tables"][0][
        "rows"
    ]
    assert [row["Ours"] and row["Ours"]["mean"] for row in rows] == [0.91234, None, None]
