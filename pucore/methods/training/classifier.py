"""The settings and the training shared by the methods that can be linear or a network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count, check_number
from pucore.methods.base import PUClassifier
from pucore.methods.training.descent import Schedule, ScoreGradient, check_widths, descend_linear
from pucore.methods.training.risk import Risk, marginal_weights
from pucore.methods.training.scorers import Scorer, ValidationLoss

if TYPE_CHECKING:
    from pucore.methods.training.networks import NetworkTrainer


@dataclass(kw_only=True, repr=False, eq=False)
class TrainedClassifier(PUClassifier):
    """A PU classifier that needs the class prior and learns its score by gradient descent.

    Parameters
    ----------
    hidden : the widths of a ReLU network's hidden layers. With none, the model is linear and
        torch is not loaded.
    module : a torch module that gives one score for each row, used in place of ``hidden``. It is
        copied, and training starts from its present weights.
    max_iter, batch_size, learning_rate, weight_decay : Adam's epochs, rows in a step, first step
        size and L2 penalty. None picks a value that suits the model and the number of rows.
    device : where torch trains a network.
    standardize : False passes the columns on as they came, as images usually should be.
    case_control : True if the unlabeled rows are a sample of the whole population, collected
        separately from the labeled rows.
    class_prior : P(y=1). If None, it is estimated by BBE.

    Attributes
    ----------
    risk_curve_ : the training risk at each step.
    n_corrections_ : the number of steps at which nnPU's correction fired.
    n_iter_ : the number of epochs. Training follows its schedule and has no stopping rule.
    """

    hidden: Sequence[int] = (32, 32)
    module: Any = None
    max_iter: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    device: str = "cpu"
    standardize: bool = True
    case_control: bool = False

    _keeps_sparse = True

    def _score(self, Z: Matrix) -> Array:
        return self._scorer(Z)

    def _weights(self, Z: Matrix, s: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """uPU's ``positive`` and ``marginal`` weights."""
        prior = self._needed_prior(Z, s, rng)
        return prior * s / s.sum(), marginal_weights(s, self.case_control)

    def _minimize(self, Z: Matrix, strata: Array, risk: Risk, rng: np.random.Generator) -> None:
        """Train the classifier itself, and record how that went."""
        self._scorer = self._train(Z, strata, risk, rng, self.module)
        self._record(risk, len(strata))

    def _record(self, risk: Risk, rows: int) -> None:
        self.n_iter_ = self._schedule(rows, self.module).epochs
        self.risk_curve_ = np.array(risk.curve)
        self.n_corrections_ = risk.corrections

    def _train(
        self,
        Z: Matrix,
        strata: Array,
        objective: ScoreGradient,
        rng: np.random.Generator,
        module: Any,
        validation_loss: ValidationLoss | None = None,
    ) -> Scorer:
        """Train a fresh copy of ``module``, or else the model that ``hidden`` describes.

        A network is taken from the stage of training with the least ``validation_loss``.
        """
        schedule = self._schedule(len(strata), module)
        if self._is_linear(module):
            return descend_linear(Z, strata, objective, schedule, rng)
        from pucore.methods.training.networks import BestNetwork, seeded_layers

        with seeded_layers(rng, needed=module is not None):
            trainer = self._trainer(Z, schedule, rng, module)
            best = BestNetwork(validation_loss)
            for done, rate, batch in schedule.steps(strata, rng):
                best.consider(done, [trainer.network])
                trainer.step(objective(batch, trainer.forward(Z[batch.rows])), rate)
        return best.choose([trainer.network])

    def _trainer(
        self, Z: Matrix, schedule: Schedule, rng: np.random.Generator, module: Any
    ) -> "NetworkTrainer":
        from pucore.methods.training.networks import NetworkTrainer, copy_module, make_mlp

        if module is None:
            network = make_mlp(Z.shape[1], check_widths(self.hidden), rng)
        else:
            network = copy_module(module, Z, "The module")
        return NetworkTrainer(network, schedule.weight_decay, self.device)

    def _is_linear(self, module: Any) -> bool:
        return module is None and not check_widths(self.hidden)

    def _schedule(self, rows: int, module: Any) -> Schedule:
        """The user's settings, with our choice in place of each None."""

        def setting(name: str, default: float) -> Any:
            return default if getattr(self, name) is None else getattr(self, name)

        linear = self._is_linear(module)
        batch_size = check_count("batch_size", setting("batch_size", rows if linear else 512), 2)
        steps = 100 if linear else 300
        epochs = max(10, math.ceil(steps / math.ceil(rows / batch_size)))
        rate = 0.15 if linear else 0.01 if module is None else 0.001
        decay = 0.001 if linear else 0.005
        return Schedule(
            check_count("max_iter", setting("max_iter", epochs)),
            batch_size,
            check_number("learning_rate", setting("learning_rate", rate), 0, ends="(]"),
            check_number("weight_decay", setting("weight_decay", decay), 0),
        )
