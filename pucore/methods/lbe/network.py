"""LBE-MLP, as published and with our defaults. torch is loaded only when one is fitted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pucore.arrays import Array, Matrix, Seed
from pucore.methods.lbe.base import BY_COLUMNS, BY_START, BaseLBE


class PaperLBENetworkClassifier(BaseLBE):
    """LBE with a tanh network for each of h and η, by Algorithm 1 with nothing added."""

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (10,),
        h_module: Any = None,
        eta_module: Any = None,
        propensity_columns: Sequence[int | str] | None = None,
        weight_decay: float = 1e-3,
        max_iter: int = 100,
        m_steps: int = 10,
        learning_rate: float = 0.01,
        batch_size: int | None = None,
        tol: float = 1e-4,
        device: str = "cpu",
        standardize: bool = True,
        class_prior: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.h_module = h_module
        self.eta_module = eta_module
        self.propensity_columns = propensity_columns
        self.weight_decay = weight_decay
        self.max_iter = max_iter
        self.m_steps = m_steps
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.tol = tol
        self.device = device
        self.standardize = standardize
        self.class_prior = class_prior
        self.random_state = random_state

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        from pucore.methods.lbe.training import fit_by_em

        columns = self._eta_columns()
        self._keep(*fit_by_em(self, Z, s, columns, rng))
        self.orientation_ = BY_START if columns is None else BY_COLUMNS


class LBENetworkClassifier(PaperLBENetworkClassifier):
    """LBE with a tanh network for each of h and η."""
