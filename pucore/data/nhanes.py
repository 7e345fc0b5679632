"""Undiagnosed diabetes and kidney disease in NHANES 2015–18: labels that are biased by nature.

The survey asks whether a doctor ever told you of a condition, and then examines you for it.
"""

import gzip
import io
import os
import zlib
from collections.abc import Callable
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd

from pucore._core.errors import InputError
from pucore._core.files import check_outputs, write_file

CREDIT = "Data: NHANES 2015–18, by the US National Center for Health Statistics."
VISITS = (
    "The column visits is not a count. It codes bands of visits to a doctor in a year: 0 is none, "
    "1 is one, 2 is 2–3, 3 is 4–5, 4 is 6–7, 5 is 8–9, 6 is 10–12, 7 is 13–15 and 8 is 16 or more."
)
URL = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
CONDITIONS = {"diabetes": "diabetes", "kidney": "kidney disease"}
_CYCLES = {"I": 2015, "J": 2017}
_READINGS = "123"
_VARIABLES = {
    "DEMO": "RIDAGEYR RIAGENDR RIDRETH3 DMDEDUC2 INDFMPIR RIDEXPRG",
    "DIQ": "DIQ010",
    "KIQ_U": "KIQ022",
    "HIQ": "HIQ011",
    "HUQ": "HUQ010 HUQ030 HUQ051",
    "SMQ": "SMQ020",
    "MCQ": "MCQ300C MCQ160E",
    "BMX": "BMXBMI BMXWAIST",
    "BPX": " ".join(f"BPXSY{n} BPXDI{n}" for n in _READINGS),
    "GHB": "LBXGH",
    "HDL": "LBDHDD",
    "TCHOL": "LBXTC",
    "BIOPRO": "LBXSTR LBXSUA LBXSCR",
    "ALB_CR": "URDACT",
}
_RACES = {1: "mexican", 2: "other_hispanic", 3: "white", 4: "black", 6: "asian", 7: "other"}
_YES_NO = {1: "yes", 2: "no"}
_MOST_BYTES = 50 * 2**20


def data_folder() -> Path:
    """Where fetched tables are kept: ``PUCORE_DATA_DIR``, or else ``pucore_data`` at home."""
    return Path(os.environ.get("PUCORE_DATA_DIR") or "~/pucore_data").expanduser()


def table_path(condition: str, folder: Path | None = None) -> Path:
    return (folder or data_folder()) / f"nhanes-{condition}.csv.gz"


def fetch(
    folder: Path, url: str = URL, progress: Callable[[int, int], object] = lambda done, total: None
) -> dict[Path, pd.DataFrame]:
    """Download the survey's public files, and write a table for each condition."""
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs(table_path(condition, folder) for condition in CONDITIONS)
    cycles, total = [], len(_CYCLES) * len(_VARIABLES)
    for number, (letter, year) in enumerate(_CYCLES.items()):
        parts = []
        for name, variables in _VARIABLES.items():
            address = f"{url.rstrip('/')}/{year}/DataFiles/{name}_{letter}.xpt"
            parts.append(_download(address, variables.split()))
            progress(number * len(_VARIABLES) + len(parts), total)
        cycles.append(pd.concat(parts, axis=1).assign(cycle=f"{year}-{year % 100 + 1}"))
    tables = {table_path(name, folder): table for name, table in _tables(pd.concat(cycles)).items()}
    for path, table in tables.items():
        text = table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
        write_file(path, gzip.compress(text.encode(), mtime=0))
    return tables


def _download(address: str, variables: list[str]) -> pd.DataFrame:
    """Some variables of a SAS transport file, by respondent."""
    try:
        with urlopen(address, timeout=60) as response:
            content = response.read(_MOST_BYTES)
            if missing := getattr(response, "length", None):  # read(n) does not check this
                raise IncompleteRead(content, missing)
    except (HTTPException, OSError, ValueError) as error:
        raise InputError(
            f"Could not download {address} ({error}). Check the connection and try again, or name "
            "a mirror with --url."
        ) from error
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        if len(content) % 80:
            raise ValueError("cut short")
        frame = pd.read_sas(io.BytesIO(content), format="xport", encoding="latin-1")
        # pandas reads the format's zero as 5e-79.
        return frame.set_index("SEQN")[variables].round(10)
    except (EOFError, KeyError, OSError, StopIteration, ValueError, zlib.error) as error:
        raise InputError(
            f"{address} is not the survey's file; it may have moved. Try again later, or name a "
            "mirror with --url."
        ) from error


def _tables(raw: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Adults who were not pregnant and had every measurement. The defining one is left out."""
    for pressure in ("BPXSY", "BPXDI"):
        readings = raw[[f"{pressure}{n}" for n in _READINGS]]
        raw[pressure] = readings.where(readings > 0).mean(axis=1).round(2)
    measured = raw[["LBXGH", "LBXSCR", "URDACT", "LBXTC", "BPXSY", "BPXDI"]].notna().all(axis=1)
    raw = raw[(raw["RIDAGEYR"] >= 20) & (raw["RIDEXPRG"] != 1) & measured]

    def up_to(variable: str, highest: int) -> pd.Series:
        return raw[variable].where(raw[variable] <= highest)  # higher codes refuse or do not know

    columns = {
        "seqn": raw.index.astype(int),
        "cycle": raw["cycle"],
        "age": raw["RIDAGEYR"],
        "sex": raw["RIAGENDR"].map({1: "male", 2: "female"}),
        "race": raw["RIDRETH3"].map(_RACES),
        "education": up_to("DMDEDUC2", 5),
        "income_ratio": raw["INDFMPIR"],
        "insured": raw["HIQ011"].map(_YES_NO),
        "usual_care": raw["HUQ030"].map({**_YES_NO, 3: "yes"}),
        "visits": up_to("HUQ051", 8),
        "poor_health": up_to("HUQ010", 5),
        **{"bmi": raw["BMXBMI"], "waist": raw["BMXWAIST"]},
        "ever_smoked": raw["SMQ020"].map(_YES_NO),
        "family_diabetes": raw["MCQ300C"].map(_YES_NO),
        "heart_attack": raw["MCQ160E"].map(_YES_NO),
        **{"hdl": raw["LBDHDD"], "triglycerides": raw["LBXSTR"], "uric_acid": raw["LBXSUA"]},
        **{"sbp": raw["BPXSY"], "dbp": raw["BPXDI"]},
        **{"hba1c": raw["LBXGH"], "total_chol": raw["LBXTC"]},
    }
    people = pd.DataFrame(columns)

    def labeled(told: pd.Series, shown: pd.Series) -> pd.DataFrame:
        return people.assign(diagnosed=1 * told, truth=1 * (told | shown))

    filtration = egfr(raw["LBXSCR"], raw["RIDAGEYR"], raw["RIAGENDR"] == 2)
    return {
        "diabetes": labeled(raw["DIQ010"] == 1, raw["LBXGH"] >= 6.5).drop(columns="hba1c"),
        "kidney": labeled(raw["KIQ022"] == 1, (filtration < 60) | (raw["URDACT"] >= 30)),
    }


def egfr(creatinine: pd.Series, age: pd.Series, female: pd.Series) -> pd.Series:
    """The kidneys' filtration rate from serum creatinine in mg/dL, by CKD-EPI 2021."""
    ratio = creatinine / np.where(female, 0.7, 0.9)
    power = np.where(ratio > 1, -1.2, np.where(female, -0.241, -0.302))
    return 142 * ratio**power * 0.9938**age * np.where(female, 1.012, 1)
