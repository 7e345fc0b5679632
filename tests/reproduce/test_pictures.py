import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pucore import InputError
from pucore.reproduce import reproduce
from pucore.reproduce.pue_pictures import SETUPS
from pucore.reproduce.request import Request

pytestmark = pytest.mark.usefixtures("small_forests")
VEHICLES = list(SETUPS["pue-cifar"].kinds)


def write_vectors(path, files, positive):
    X = np.random.default_rng(0).normal(size=(len(files), 3)) + 6 * np.c_[positive] * [1, 0, 0]
    pd.DataFrame({"file": files, "vector": list(X), "embedded_by": "toy (a, 1)"}).to_parquet(path)


def test_cifar_gives_each_vehicle_its_recall_and_the_papers_share_of_labels(tmp_path):
    kinds, parts = [*VEHICLES, *"abcdef"], ["train"] * 500 + ["test"] * 20
    files = [f"{part}/{kind}/{n}.jpg" for kind in kinds for n, part in enumerate(parts)]
    write_vectors(tmp_path / "cifar-10.parquet", files, np.arange(len(files)) < 4 * len(parts))
    request = Request(data_dir=tmp_path, seeds=1, methods=("nnpu", "lbe-lf", "oracle"))
    scores, etas = (table.to_dict()["rows"] for table in reproduce("pue-cifar", request).tables)
    assert all(row[part]["mean"] > 0.9 for row in scores for part in ("Accuracy", "truck"))
    assert [etas[0][kind]["mean"] for kind in VEHICLES] == pytest.approx([0.144, 0.03, 0.02, 0.006])
    assert [row["Method"] for row in etas] == ["True", "LBE-LF"]


def test_hockeyfight_stands_beside_the_paper_and_says_that_its_features_differ(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("pucore.reproduce.tables.PIS", (0.3,))
    files = [f"{start}{n}.mp4" for start in ("fi", "no") for n in range(50)]
    write_vectors(tmp_path / "hockeyfight.parquet", files, np.arange(100) < 50)
    report = reproduce("hockeyfight", Request(data_dir=tmp_path, methods=("upu",), jobs=1))
    paper, ours, _ = report.tables[0].to_dict()["rows"]
    assert paper["uPU"]["mean"] == pytest.approx(0.8835, abs=1e-4) and ours["uPU"]["mean"] > 0.9
    assert "features differ" in " ".join(report.notes)


def test_the_papers_network_trains_for_a_few_steps(tmp_path):
    torch = pytest.importorskip("torch")
    from pucore.methods.training.convolutional import all_convolutional

    layers = [type(layer) for layer in all_convolutional(np.random.default_rng(0))]
    assert (layers.count(torch.nn.Conv2d), layers.count(torch.nn.Linear)) == (9, 3)
    for part, count in (("train", 5), ("test", 1)):
        for kind in (*VEHICLES, "cat"):
            (folder := tmp_path / "cifar-10" / part / kind).mkdir(parents=True)
            for number in range(count):
                Image.new("RGB", (32, 32), (50 * number, 9, len(kind))).save(
                    folder / f"{number}.png"
                )
    request = Request(data_dir=tmp_path, cnn=True, epochs=2, seeds=1, methods=("nnpu",))
    report = reproduce("pue-cifar", request)
    assert 0 <= report.tables[0].rows[0][1].mean <= 1 and "for 2 epochs" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("experiment", "options", "cause"),
    [
        ("pue-alzheimer", {}, "not downloaded for you"),
        ("pue-alzheimer", {"epochs": 3}, "Only pue-mnist"),
        ("pue-cifar", {"kept_only": True}, "Only LBE's experiments"),
        ("hockeyfight", {"cnn": True}, "Only pue-cifar"),
        ("pue-cifar", {"cnn": True, "device": "abacus"}, "not available here"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, experiment, options, cause):
    with pytest.raises(InputError, match=cause):
        reproduce(experiment, Request(data_dir=tmp_path, **options))
