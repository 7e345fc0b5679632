"""With no review: how well each method, and the one that ``compare`` advises, ranks.

``--data`` is a folder with ``benchmarks/``, ``tables/``, ``messy/``, ``natural/`` and
``presence-only/`` in it.
"""

import argparse
from itertools import islice
from typing import Any

import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import pucore
from benchmarks import wide_cases as cases
from benchmarks.lbe_accuracy import each, run_parts, show
from benchmarks.review_accuracy import suites
from benchmarks.wide_cases import WideCase

_SEEDS = 4


def _ranked(case: WideCase) -> dict[str, Any]:
    """``compare`` scores held-out folds; the linear methods are also fitted to all the rows."""
    left = case.s == 0
    frame = pd.DataFrame(case.X).add_prefix("x").assign(s=case.s)
    result = pucore.compare(frame, label="s", positive=1, seed=case.seed)
    scores = {
        "Reference forest": cases.reference_forest(case),
        "Advised": result.scores().chance,
        "forest": result.scores("forest").chance,
    }
    for name in ("naive", "nnpu", "pwe", "lbe-lf"):
        model = pucore.make_method(name, random_state=case.seed).fit(case.X, case.s)
        scores[name] = getattr(model, "predict_hidden", model.decision_function)(case.X)
    found = {name: average_precision_score(case.y[left], v[left]) for name, v in scores.items()}
    false_alarm = result.diagnosis.bias and result.diagnosis.bias.biased
    return found | {"Called biased if uniform": false_alarm if case.labeling == "uniform" else None}


def wide(options: argparse.Namespace) -> None:
    means = {}
    for title, problems, _ in suites(options):
        natural = title in ("diabetes", "kidney")
        runs = each(_ranked, islice(problems, _SEEDS) if natural else problems).astype(float)
        means[f"{title} ({len(runs)})"] = runs.mean()
    show("AP among the unlabeled rows", pd.DataFrame(means).rename_axis("Ranking"))


def presence(options: argparse.Namespace) -> None:
    """Records of a tree against background sites, scored on a separate survey."""
    folder, rows = options.data / "presence-only", []
    table = pucore.read_table(folder / "swi10_train_pu.csv")
    survey = pucore.read_table(folder / "swi10_test.csv", like=table)
    X, s = table.frame.drop(columns="s"), table.frame["s"].to_numpy()
    for seed in range(_SEEDS):
        result = pucore.compare(table, label="s", positive=1, case_control=True, seed=seed)
        forest = cases.fitted_reference(X, s, seed)
        scores = {
            "Reference forest": forest.predict_proba(survey.frame[X.columns])[:, 1],
            "Advised": result.predict(survey)[0]["score"],
            "naive": result.predict(survey, "naive")[0]["p_positive"],
        }
        rows.append({name: roc_auc_score(survey.frame["y"], v) for name, v in scores.items()})
    show("Presence-only records", pd.DataFrame(rows).mean().rename_axis("Ranking").to_frame("AUC"))


if __name__ == "__main__":
    run_parts(__doc__, wide, presence)
