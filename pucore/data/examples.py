"""Example files for someone who has none: generated tables, and two that scikit-learn ships."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_breast_cancer

from pucore.data import nhanes
from pucore.data.digits import digits_table
from pucore.data.real_points import DIGITS_CREDIT


@dataclass(frozen=True)
class Example:
    """A file, what it shows, and the arguments of ``compare`` that suit it.

    A ``screened`` example opens a screening, in which its true classes answer the questions. One
    with ``audited`` opens an audit, with those further arguments of ``audit``.
    """

    title: str
    description: str
    file_name: str
    make: Callable[[], bytes]
    settings: Mapping[str, Any]
    screened: bool = False
    audited: Mapping[str, Any] = field(default_factory=dict)


def _patients(n: int = 2000, seed: int = 0) -> pd.DataFrame:
    """A condition shows in two blood tests; whether it is found depends on visits and insurance."""
    rng = np.random.default_rng(seed)
    ill = rng.random(n) < 0.3
    visits = rng.poisson(4, n)
    insured = rng.random(n) < 0.6
    found = ill & (rng.random(n) < expit(0.6 * (visits - 4) + 2 * insured - 1.6))
    return pd.DataFrame(
        {
            "patient_id": [f"{number:05d}" for number in rng.permutation(9 * n)[:n]],
            "age": np.clip(rng.normal(48 + 7 * ill, 13), 18, 95).astype(int),
            "glucose": rng.normal(95 + 30 * ill, 14).round(),
            "hba1c": rng.normal(5.3 + 1.1 * ill, 0.5).round(1),
            "bmi": np.where(rng.random(n) < 0.06, np.nan, rng.normal(26 + 3 * ill, 4).round(1)),
            "visits": visits,
            "insured": np.where(insured, "yes", "no"),
            "region": rng.choice(["North", "East", "South", "West"], n),
            "diagnosed": np.where(found, "yes", ""),
            "has_condition": np.where(ill, "yes", "no"),
        }
    )


def scored_patients(n: int = 4000, seed: int = 0) -> pd.DataFrame:
    """Diabetes shows in the records of those who see a doctor, as the uninsured less often do.

    The same records lead to a diagnosis and to a high risk score, so both miss the same people.
    """
    rng = np.random.default_rng(seed)
    ill, insured = rng.random(n) < 0.25, rng.random(n) < 0.75
    shows = ill & (rng.random(n) < np.where(insured, 0.85, 0.35))
    glucose = rng.normal(96 + 34 * shows + 5 * ill, 12).round(1)
    age = np.clip(rng.normal(48 + 7 * ill, 13), 18, 95).astype(int)
    return pd.DataFrame(
        {
            "patient_id": [f"{number:07d}" for number in rng.permutation(2 * n)[:n]],
            "age": age,
            "sex": rng.choice(["female", "male"], n),
            "insured": np.where(insured, "yes", "no"),
            "glucose": glucose,
            "risk": expit((glucose - 128) / 9 + (age - 50) / 40).round(3),
            "diagnosed": np.where(rng.random(n) < 0.6 * shows + 0.02 * ill * insured, "yes", ""),
            "bmi": rng.normal(27 + 2 * ill, 4).round(1),
            "has_diabetes": np.where(ill, "yes", "no"),
        }
    )


def _five_known(patients: pd.DataFrame) -> pd.DataFrame:
    diagnosed = patients["diagnosed"]
    return patients.assign(diagnosed=diagnosed.where((diagnosed == "yes").cumsum() <= 5, ""))


def _tumours() -> pd.DataFrame:
    data = load_breast_cancer(as_frame=True)
    means = data.data.filter(like="mean ")
    return means.assign(diagnosis=data.target_names[data.target])


def _csv(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(index=False, float_format="%g", lineterminator="\n").encode()


EXAMPLES: Mapping[str, Example] = {
    "patients": Example(
        "Find the undiagnosed",
        "2,000 generated patients. Some are diagnosed; nobody knows about the rest.",
        "patients.csv",
        lambda: _csv(_patients().drop(columns="has_condition")),
        {"label": "diagnosed", "positive": "yes"},
    ),
    "audit": Example(
        "Check against the truth",
        "The same patients, with a column that says who really has the condition. It can play "
        "the reviewer when you check a sample.",
        "patients-audited.csv",
        lambda: _csv(_patients()),
        {"label": "diagnosed", "positive": "yes", "truth": "has_condition"},
    ),
    "fair": Example(
        "Audit a model",
        "4,000 generated patients with a risk score that looks fair on the diagnoses. Is it? The "
        "truth can play the reviewer.",
        "patients-scored.csv",
        lambda: _csv(scored_patients()),
        {"label": "diagnosed", "positive": "yes", "truth": "has_diabetes"},
        audited={"score": "risk", "threshold": 0.3, "by": ("insured",)}
        | {"cases": "people with diabetes", "known_as": "diagnosed"},
    ),
    "screening": Example(
        "Watch a screening",
        "1,000 other patients, of whom five are diagnosed. The truth plays the reviewer, while "
        "pucore finds the others and says when to stop.",
        "patients-five-known.csv",
        lambda: _csv(_five_known(_patients(1000, seed=1))),
        {"label": "diagnosed", "positive": "yes", "truth": "has_condition"},
        screened=True,
    ),
    "digits": Example(
        "See it in pictures",
        f"1,797 handwritten digits; only the neatest eights are labeled. {DIGITS_CREDIT}",
        "digits.parquet",
        digits_table,
        {"label": "known_eight", "positive": "yes", "truth": "is_eight"},
    ),
    "tumours": Example(
        "Hide labels yourself",
        "569 real tumours, each with its class. Data: Wolberg, Street and Mangasarian.",
        "tumours.csv",
        lambda: _csv(_tumours()),
        {"label": "diagnosis", "positive": "malignant", "simulate": "boundary"},
    ),
}


def fetched_examples() -> dict[str, Example]:
    """The survey's tables, where ``pucore fetch nhanes`` has built them."""
    return {
        condition: Example(
            f"Undiagnosed {words}",
            f"Real adults. Some were told that they have {words}, and an examination gives the "
            f"truth, which can play the reviewer. {nhanes.VISITS} {nhanes.CREDIT}",
            path.name,
            path.read_bytes,
            {"label": "diagnosed", "positive": "1", "truth": "truth"},
        )
        for condition, words in nhanes.CONDITIONS.items()
        if (path := nhanes.table_path(condition)).is_file()
    }
