"""The speed of ``pucore embed`` beside its model's bare forward pass, and its memory."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images

from pucore.pictures.embedding import BATCH, embed, list_pictures
from pucore.pictures.network import PictureModel


def photos(folder: Path, count: int, size: tuple[int, int]) -> Path:
    """Copies of scikit-learn's two photographs, as JPEG files of a size."""
    folder.mkdir()
    for number, image in enumerate(load_sample_images().images):
        Image.fromarray(image).resize(size).save(folder / f"{number}.jpg", quality=90)
    for number in range(2, count):
        (folder / f"{number}.jpg").hardlink_to(folder / f"{number % 2}.jpg")
    return folder


def speeds(folder: Path, model: PictureModel) -> tuple[float, float]:
    """Pictures a second, without loading the model: the whole command's, and the bare model's."""
    pictures = list_pictures(folder)
    pixels = np.stack([model.prepare(Image.new("RGB", (9, 9)))] * BATCH)

    def bare() -> float:
        start = time.perf_counter()
        for _ in range(len(pictures.names) // BATCH // 2):
            model(pixels)
        return time.perf_counter() - start

    before, start = bare(), time.perf_counter()
    rows = embed(pictures, folder.with_suffix(".parquet"), model)
    return rows / (time.perf_counter() - start), rows / (before + bare())


def peak_megabytes(folder: Path) -> float:
    """At a small size, since a larger one adds the same to every run."""
    program = "from pucore.cli import main; raise SystemExit(main())"
    options = ["embed", str(folder), "--out", f"{folder}.parquet", "--size", "28"]
    quiet = subprocess.DEVNULL
    run = subprocess.Popen([sys.executable, "-c", program, *options], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=192, help="a multiple of 32, for the speed")
    files = parser.parse_args().files
    with TemporaryDirectory() as name:
        for count in (500, 5000):  # first, since a child's peak begins at its parent's size
            folder = photos(Path(name, str(count)), count, (320, 240))
            print(f"{count:,} files: {peak_megabytes(folder):.0f} MB at most", flush=True)
        model = PictureModel(announce=print)
        for size in ((1024, 768), (4000, 3000)):
            ours, bare = speeds(photos(Path(name, f"{size[0]}-wide"), files, size), model)
            print(f"{size}: {ours:.1f} a second, {ours / bare:.2f} of the bare model's {bare:.1f}")


if __name__ == "__main__":
    main()
