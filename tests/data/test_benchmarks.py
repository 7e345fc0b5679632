import io
import json
from hashlib import md5
from types import SimpleNamespace
from urllib.error import URLError
from urllib.response import addinfourl

import numpy as np
import pandas as pd
import pytest

from pucore import InputError
from pucore.data.benchmarks import BENCHMARKS, credit_line, load_benchmark


@pytest.fixture(autouse=True)
def openml(monkeypatch):
    """Stands in for the network: maps an id to its features and classes, or else is offline."""
    tables = {}

    def fetch_openml(*, data_id, **options):
        if data_id not in tables:
            raise URLError("no network")
        data, target = tables[data_id]
        return SimpleNamespace(data=data, target=pd.Series(target, dtype="category"))

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch_openml)
    return tables


@pytest.mark.parametrize("name", [name for name in BENCHMARKS if name != "mnist"])
def test_public_files_have_the_stated_size_and_keep_their_credit(name, shared_data):
    table, source = load_benchmark(name, shared_data / "benchmarks"), BENCHMARKS[name]
    assert (*table.X.shape, table.y.sum()) == (source.rows, source.columns, source.positives)
    assert source.credit and source.credit in credit_line([name, "moons"])


def test_any_file_in_the_folder_loads_and_digit_is_no_feature(tmp_path):
    pd.DataFrame({"a": [1, 2], "digit": [4, 7], "y": [0, 1]}).to_csv(
        tmp_path / "mine.csv.gz", index=False
    )
    table = load_benchmark("mine", tmp_path)
    assert (table.X.tolist(), table.y.tolist()) == ([[1], [2]], [0, 1])
    assert table.digit.tolist() == [4, 7]


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("vote.csv", "a,b\n1,0\n2,1\n", "column `y`"),
        ("vote.csv", "a,y\n1,1\n2,1\n", "column `y`"),
        ("vote.csv", "a,y\nx,0\n2,1\n", "'a' holds text"),
        ("vote.csv", "a,y\n,0\n2,1\n", "blank"),
        ("vote.csv", "", "not a readable CSV"),
        ("vote.csv.gz", "not gzip", "not a readable CSV"),
        ("other.csv", "a,y\n1,0\n2,1\n", "has no vote.csv.gz. Put it there"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, file, text, cause):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=cause):
        load_benchmark("vote", tmp_path)


def test_offline_the_message_says_which_file_to_put_where():
    with pytest.raises(InputError, match=r"no network.*banknote\.csv\.gz in a folder.*--data-dir"):
        load_benchmark("banknote")


def test_a_misspelt_name_or_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'banknote'"):
        load_benchmark("banknotes")
    with pytest.raises(InputError, match="not a folder"):
        load_benchmark("banknote", tmp_path / "absent")


def test_downloaded_votes_are_coded_as_in_the_files(openml):
    votes = pd.DataFrame(np.resize(np.array(["y", "n", None]), (435, 16))).astype("category")
    openml[56] = votes, ["democrat"] * 267 + ["republican"] * 168
    table = load_benchmark("vote")
    assert table.X[0, :3].tolist() == [1, -1, 0]
    assert table.y[:267].all()


def test_downloaded_rows_with_a_blank_are_dropped(openml):
    cells = pd.DataFrame(np.ones((699, 9)))
    cells.iloc[:16, 5] = np.nan
    openml[15] = cells, ["benign"] * 460 + ["malignant"] * 239
    assert load_benchmark("breast").X.shape == (683, 9)


def test_downloaded_usps_classes_count_from_one(openml):
    openml[41082] = pd.DataFrame(np.zeros((9298, 256))), ["10"] * 4422 + ["1"] * 4876
    table = load_benchmark("usps")
    assert (table.digit[[0, -1]].tolist(), table.y[[0, -1]].tolist()) == ([9, 0], [1, 0])


def test_a_download_that_is_another_table_is_refused(openml):
    openml[1462] = pd.DataFrame(np.ones((1372, 4))), ["2"] * 762 + ["1"] * 610
    with pytest.raises(InputError, match="762 positives, so it is not the papers' table"):
        load_benchmark("banknote")


def test_numeric_class_names_pass_through_scikit_learns_own_parser(monkeypatch, tmp_path):
    names = ["a", "b", "c", "d"]
    head = ["@relation r", *(f"@attribute {name} numeric" for name in names)]
    rows = ["1,2,3,4.5,1"] * 762 + ["4,3,2,1.5,2"] * 610
    arff = "\n".join([*head, "@attribute Class {1,2}", "@data", *rows, ""]).encode()
    flags = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    features = [
        {"index": str(at), "name": name, "data_type": "nominal" if at == 4 else "numeric"}
        | {"is_target": str(at == 4).lower(), **flags}
        for at, name in enumerate([*names, "Class"])
    ]
    description = {"id": "1462", "name": "banknote", "version": "1", "format": "ARFF"}
    description |= {
        "status": "active",
        "file_id": "1",
        "description": "",
        "default_target_attribute": "Class",
    }
    description |= {"url": "https://openml.test/file.arff", "md5_checksum": md5(arff).hexdigest()}
    answers = {
        "/features/": {"data_features": {"feature": features}},
        "/qualities/": {"data_qualities": {"quality": []}},
        "/data/1462": {"data_set_description": description},
    }

    def urlopen(request, *_, **__):
        found = (json.dumps(a).encode() for part, a in answers.items() if part in request.full_url)
        return addinfourl(io.BytesIO(next(found, arff)), {}, request.full_url)

    monkeypatch.undo()
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", urlopen)
    table = load_benchmark("banknote")
    assert (table.X[-1].tolist(), table.y[[0, -1]].tolist()) == ([4, 3, 2, 1.5], [0, 1])
