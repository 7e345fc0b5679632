"""Projects a table's rows onto two axes, so that they can be drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from pucore._core.arrays import Array
from pucore._core.scaling import Scaler
from pucore.tables.encoding import Encoder


@dataclass(frozen=True, eq=False)
class Axis:
    """Positions along one direction. Categories sit around 0, 1, 2…, named by ``ticks``."""

    title: str
    values: Array
    ticks: tuple[str, ...] = ()


def principal_components(frame: pd.DataFrame) -> tuple[Axis, Axis]:
    """The first two of the encoded columns. A single column is spread out at random."""
    encoder = Encoder.fit(frame)
    X = encoder.dense_view(X := encoder(frame))(X)
    Z = Scaler.fit(X)(X) if encoder.n_plain == len(encoder.terms) else X - X.mean(axis=0)
    if Z.shape[1] == 1:
        spread = Axis("Rows, spread at random", np.random.default_rng(0).random(len(Z)))
        return Axis(f"{frame.columns[0]}, standardised", Z[:, 0]), spread
    directions, lengths, _ = randomized_svd(Z, 2, random_state=0)
    first, second = (directions * lengths).T
    return Axis("First principal component", first), Axis("Second principal component", second)
