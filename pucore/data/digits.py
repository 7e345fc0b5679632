"""scikit-learn's handwritten digits, with labels on only the neatest of the eights."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_digits

from pucore._core.arrays import Array

_LABELED = 0.3
_MOST_INK = 16


@dataclass(frozen=True)
class NeatDigits:
    """Each digit's 64 pixels, whether it is an eight, whether it is labeled, and its picture."""

    X: Array
    y: Array
    s: Array
    thumbnails: list[bytes]


@cache
def neat_digits() -> NeatDigits:
    """Label the eights that lie nearest to the average eight."""
    data = load_digits()
    X, y = data.data, (data.target == 8).astype(np.int64)
    untidiness = np.linalg.norm(X - X[y == 1].mean(axis=0), axis=1)
    s = y * (untidiness <= np.quantile(untidiness[y == 1], _LABELED))
    return NeatDigits(X, y, s, list(map(_png, data.images)))


def _png(ink: Array) -> bytes:
    grey = (255 - ink * 255 / _MOST_INK).round().astype(np.uint8)
    image = Image.fromarray(grey).resize((24, 24), Image.Resampling.BILINEAR)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def digits_table() -> bytes:
    """As a Parquet file, in the form that ``pucore embed`` writes, with pixels for vectors."""
    digits = neat_digits()
    columns = {
        "known_eight": np.where(digits.s, "yes", ""),
        "is_eight": np.where(digits.y, "yes", "no"),
        "pixels": list(digits.X[:, digits.X.any(axis=0)]),  # three pixels never have ink
        "thumbnail": digits.thumbnails,
    }
    return pd.DataFrame(columns).to_parquet(index=False)
