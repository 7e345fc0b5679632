import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pucore
from pucore.cli import main
from pucore.data.examples import EXAMPLES
from pucore.pictures.embedding import embed, list_pictures
from pucore.pictures.network import DEFAULT_MODEL, PictureModel
from pucore.reports.galleries import gallery_rows
from pucore.reports.html import html_report

pytestmark = pytest.mark.usefixtures("small_forests")


class MeanColour:
    """Stands in for a model, and can be made to die after some pictures."""

    decoded_size, identity = 4, "colours (abc, 4 pixels)"

    def __init__(self, life=10**9):
        self.life, self.seen = life, 0

    def prepare(self, image):
        return np.asarray(image.resize((4, 4)))

    def __call__(self, pixels):
        if self.seen >= self.life:
            raise KeyboardInterrupt
        self.seen += len(pixels)
        return pixels.mean(axis=(1, 2))


@pytest.fixture
def folder(tmp_path):
    """Red pictures are positive, and the reddest are in the folder "known"."""
    rng = np.random.default_rng(0)
    for number in range(150):
        place = tmp_path / "photos" / ("known" if number < 30 else "other")
        place.mkdir(parents=True, exist_ok=True)
        colour = (255 - number if number < 60 else 30, *rng.integers(0, 90, 2).tolist())
        Image.new("RGB", (20, 10), colour).save(place / f"my holiday photo {number:03d}.png")
    (place / "a note.txt").write_text("no picture")
    (place / ".DS_Store").write_text("hidden")
    return tmp_path / "photos"


def test_a_killed_run_resumes_and_every_vector_is_on_its_own_row(folder, tmp_path):
    out, said = tmp_path / "t.parquet", []
    with pytest.raises(KeyboardInterrupt):
        embed(list_pictures(folder), out, MeanColour(life=70))
    assert not out.exists()
    assert embed(list_pictures(folder), out, model := MeanColour(), skipped=said.append) == 150
    assert model.seen == 150 - 63
    assert said == ["Skipped “other/a note.txt”: it is no picture or clip of a known kind."]
    table = pd.read_parquet(out)
    assert list(table) == ["file", "folder", "vector", "thumbnail", "embedded_by"]
    colours = [Image.open(folder / file).getpixel((0, 0)) for file in table["file"]]
    assert np.array_equal(np.stack(table["vector"]), colours)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["photos", "t.parquet"]


def test_a_picture_that_fills_the_memory_is_skipped(folder, tmp_path):
    class Cramped(MeanColour):
        def prepare(self, image):
            if image.getpixel((0, 0))[0] == 255:
                raise MemoryError
            return super().prepare(image)

    pictures, said = list_pictures(folder / "known"), []
    assert embed(pictures, tmp_path / "t.parquet", Cramped(), skipped=said.append) == 29
    assert "too large for the memory" in said[0]


def test_a_table_of_paths_keeps_its_columns(folder, tmp_path):
    rows = "id;photo;age\n007;photos\\known\\my holiday photo 003.png;1,5\n008;gone.png;2\n"
    (tmp_path / "list.csv").write_text(rows)
    embed(list_pictures(tmp_path / "list.csv"), tmp_path / "t.parquet", MeanColour())
    (row,) = pd.read_parquet(tmp_path / "t.parquet").to_dict("records")
    assert (row["id"], row["age"], row["vector"][0]) == ("007", 1.5, 252)


@pytest.mark.parametrize("suffix", ["avif", "HEIC", "heif", "mts"])
def test_a_column_of_file_names_is_recognised(tmp_path, suffix):
    (tmp_path / "list.csv").write_text(f"age,photo\n1,a.{suffix}\n2,b.{suffix}\n")
    assert list_pictures(tmp_path / "list.csv").names == [f"a.{suffix}", f"b.{suffix}"]


def test_the_table_works_like_any_other_and_a_saved_model_knows_its_vectors(folder, tmp_path):
    embed(list_pictures(folder), out := tmp_path / "t.parquet", MeanColour())
    result = pucore.compare(out, label="folder", positive="known", methods=["naive"], folds=2)
    assert list(result.problem.features) == ["vector[0]", "vector[1]", "vector[2]"]
    typical, hidden = (rows for *_, rows in gallery_rows(result))  # no missed one is known
    assert typical.max() < 30 and set(hidden) < set(range(30, 60))
    reports = (html_report(result, ["t"], rows=rows) for rows in (True, False))
    assert [report.count('alt="Row ') for report in reports] == [24, 0]

    model, table = pucore.load_model(result.model_bytes()), pd.read_parquet(out)
    assert len(model.predict(table.assign(embedded_by="a copy (abc, 4 pixels)"))[0]) == 150
    with pytest.raises(pucore.InputError, match="same model and size"):
        model.predict(table.assign(embedded_by="colours (abc, 8 pixels)"))
    table.loc[3, "embedded_by"] = "shapes (def, 4 pixels)"
    with pytest.raises(pucore.InputError, match="mixes vectors"):
        pucore.compare(table, label="folder", positive="known")


def test_no_finding_names_a_position_of_a_pictures_vector():
    digits = EXAMPLES["digits"]
    table = pucore.read_table(digits.make())
    X, s = table.frame.filter(like="pixels"), table.frame["known_eight"] == "yes"
    sample = pucore.draw_review(X, s, 150, random_state=0)
    review = sample.answered((table.frame["is_eight"] == "yes")[sample.rows])
    result = pucore.compare(table, **digits.settings, methods=["naive"], folds=2, review=review)
    body = html_report(result, ["t"]).split("<body>")[1]
    assert "missed more often where the picture has a certain look." in body
    assert "pixels[" not in body
    missed = gallery_rows(result)[1][-1]
    assert (table.frame["is_eight"][missed] == "yes").all() and not s[missed].any()


def test_the_command_with_the_real_model(folder, tmp_path, capsys):
    pytest.importorskip("pillow_heif")
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    try:
        default = PictureModel(announce=print)  # this downloads it if need be
    except pucore.InputError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip("needs the Hugging Face hub")
    reference = transformers.AutoModel.from_pretrained(DEFAULT_MODEL, local_files_only=True)
    processor = transformers.AutoImageProcessor.from_pretrained(
        DEFAULT_MODEL, local_files_only=True
    )
    folder /= "known"
    assert main(["embed", str(folder), "--out", str(tmp_path / "t.parquet"), "--size", "28"]) == 0
    assert "Wrote 30 rows" in capsys.readouterr().out
    row = pd.read_parquet(tmp_path / "t.parquet").iloc[20]
    square = Image.open(folder / row["file"]).resize((28, 28))
    inputs = processor(square, do_resize=False, do_center_crop=False, return_tensors="pt")
    with torch.no_grad():
        expected = reference(**inputs).pooler_output[0].numpy()
    assert np.corrcoef(row["vector"], expected)[0, 1] > 0.99
    assert row["embedded_by"] == "dinov2-small (f3b40c6fa806, 28 pixels)"  # saved models hold this
    noise = Image.effect_noise((90, 40), 60).convert("RGB")
    assert default.identity == "dinov2-small (f3b40c6fa806, 224 pixels)"
    mean, spread = (255 * np.float32(part) for part in (processor.image_mean, processor.image_std))
    stretched = (np.asarray(noise.resize((224, 224))) - mean) / spread
    assert np.array_equal(default.prepare(noise), stretched.transpose(2, 0, 1))

    for part in (reference, processor):
        part.save_pretrained(tmp_path / "copy")
    copy = PictureModel(str(tmp_path / "copy"), 28)
    assert copy.identity == row["embedded_by"].replace("dinov2-small", "copy")
    with pytest.raises(pucore.InputError, match="only `pucore embed` downloads"):
        PictureModel("nobody/nothing")
    with pytest.raises(pucore.InputError, match="Cannot load"):
        PictureModel(str(folder), announce=print)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("photos --out t.csv", "Name it t.parquet"),
        ("photos --out t.parquet --column file", "is a folder"),
        ("empty --out t.parquet", "holds no files"),
        ("plain.csv --out t.parquet", "Name the column of paths"),
    ],
)
def test_bad_input_gets_its_cause(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (9, 9)).save(tmp_path / "photos" / "a.png")
    (tmp_path / "plain.csv").write_text("a,b\n1,2\n3,4\n")
    assert main(["embed", *words.split()]) == 2 and cause in capsys.readouterr().err


def test_linked_folders_are_followed_and_any_name_is_taken(folder, tmp_path):
    (linked := tmp_path / "linked").mkdir()
    (linked / "known").symlink_to(folder / "known")
    (linked / "again").symlink_to(linked)
    Image.new("RGB", (9, 9)).save(linked / os.fsdecode(b"caf\xe9.png"))
    assert embed(list_pictures(linked), tmp_path / "t.parquet", MeanColour()) == 31


@pytest.fixture
def cached_model(tmp_path):
    """Puts the model "someone/tiny" in a cache of the hub's under ``tmp_path``."""
    pytest.importorskip("pillow_heif")
    transformers = pytest.importorskip("transformers")
    cached, commit = tmp_path / "hub" / "models--someone--tiny", "a" * 40
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "image_size": 28}
    snapshot = cached / "snapshots" / commit
    transformers.Dinov2Model(transformers.Dinov2Config(**sizes)).save_pretrained(snapshot)
    (snapshot / "preprocessor_config.json").write_text('{"size": 28, "crop_size": 28}')
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)


def test_a_cached_model_makes_no_request(cached_model, tmp_path, monkeypatch):
    from huggingface_hub import constants

    def refuse(*arguments, **_):
        requests.append(arguments)
        raise OSError("This test allows no request.")

    requests = []
    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.connect", refuse)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    assert PictureModel("someone/tiny", announce=requests.append).identity.startswith("tiny")
    assert requests == [] and constants.HF_HUB_DISABLE_TELEMETRY


@pytest.mark.slow
def test_nor_does_the_command_in_a_fresh_process(cached_model, folder, tmp_path):
    program = """
import sys
from pucore.cli import main

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("REQUEST", arguments)
        raise OSError("This test allows no request.")

sys.addaudithook(refuse)
sys.exit(main("embed photos --out t.parquet --model someone/tiny".split()))
"""
    plain = {k: v for k, v in os.environ.items() if not re.search("^HF_|TELEMETRY|_TRACK", k)}
    plain |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": "http://127.0.0.1:9"}
    plain |= {"PYTHONPATH": str(Path(pucore.__file__).parents[1])}
    command = [sys.executable, "-c", program]
    run = subprocess.run(command, cwd=tmp_path, env=plain, capture_output=True, text=True)
    assert "Wrote 150 rows" in run.stdout and "REQUEST" not in run.stdout, run.stderr
