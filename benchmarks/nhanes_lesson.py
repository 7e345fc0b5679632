"""Computes the aggregate figures from which the lesson on NHANES is told.

It reads the table that ``pucore fetch nhanes`` builds. No row of it goes into the project.
"""

import argparse
import json
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pucore
from pucore._core.files import write_file
from pucore.data import nhanes
from pucore.preparation.samples import table_sample
from pucore.review.audit.estimates import estimate
from pucore.review.audit.figures import AuditedRows
from pucore.review.count import hidden_count
from pucore.review.view import Review
from pucore.tables.value_groups import value_groups

FIGURES = Path(__file__).parents[1] / "dashboard" / "views" / "lessons" / "nhanes.json"
CHECKS = (100, 300)


def groupings(people: pd.DataFrame) -> dict[str, pd.Series]:
    """The survey's code for visits is 0 for none, and 3 for four or five."""
    visits = ["No visit", "One to three", "Four or more"]
    return {
        "visits": pd.cut(people["visits"], [-1, 0, 2, 8], labels=visits),
        "insured": people["insured"].map({"no": "Uninsured", "yes": "Insured"}).astype("category"),
        "age": pd.cut(
            people["age"], [0, 44, 64, 99], labels=["20 to 44", "45 to 64", "65 and over"]
        ),
    }


def examined(people: pd.DataFrame) -> dict[str, Any]:
    """What the examination of everyone shows."""
    ill = people[people["truth"] == 1]
    shares = {
        name: ill["diagnosed"].groupby(groups, observed=True).mean().round(3).to_dict()
        for name, groups in groupings(ill).items()
    }
    counts = {"rows": len(people), "labeled": int(ill["diagnosed"].sum())}
    return counts | {"hidden": len(ill) - int(ill["diagnosed"].sum()), "shares": shares}


def _shares(review: Review, by: pd.Series) -> dict[str, list[float | None]]:
    """Each group's share that is labeled, and its interval."""
    groups = {name: rows for name, rows in value_groups(by, review.labeled) if rows.any()}
    audited = AuditedRows(review.labeled, np.ones(len(by)), np.column_stack([*groups.values()]))
    ranges = estimate(audited, review, seed=0)["label_rate"].T.round(3).tolist()
    return {
        n: [None if np.isnan(e) else e for e in ends]
        for n, ends in zip(groups, ranges, strict=True)
    }


def figures(path: Path) -> dict[str, Any]:
    table, methods = pucore.read_table(path), ["forest", "nnpu", "lbe-lf"]
    result = pucore.compare(
        table, label="diagnosed", positive=1, roles={"truth": "ignore"}, methods=methods
    )
    guesses = {
        outcome.title: round(result.problem.implied_hidden(result.s, outcome.class_prior or 0))
        for outcome in result.outcomes
    }
    rows = table_sample(result.problem)[0]
    drawn, reviews = pucore.draw_review(rows.X, rows.s, max(CHECKS), rows.seed), {}
    for sample in map(drawn.first, CHECKS):
        review = sample.answered(table.frame["truth"].to_numpy()[sample.rows])
        count = hidden_count(review)
        assert count is not None
        shares = {name: _shares(review, by) for name, by in groupings(table.frame).items()}
        reviews[len(sample.rows)] = {"hidden": list(map(round, astuple(count))), "shares": shares}
    return {"examined": examined(table.frame), "guesses": guesses, "reviews": reviews}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", default=nhanes.table_path("diabetes"))
    write_file(FIGURES, f"{json.dumps(figures(parser.parse_args().table))}\n".encode())
