"""Self-PU (Chen, Chen, Chen, Yuan, Gong, Chen and Wang, 2020), without true or test labels."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import validation_mask
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.risk import Risk, subset_weights, zero_one_risk

# The stages, in epochs of the paper's 200. A shorter training keeps their proportions.
_EPOCHS = 200
_WARM_UP = 10
_DISTILL_FROM = 50
_PACES = (0.4, 0.6)


@dataclass(kw_only=True, repr=False, eq=False)
class SelfPUClassifier(TrainedClassifier):
    """Trains two nnPU networks, the students, with three additions that can be switched off.

    Parameters
    ----------
    self_paced : each student trusts its own predictions on a growing set of its surest rows.
    self_calibrated : another unlabeled row may swap its nnPU loss for its entropy, if that would
        make the student surer of held-out rows.
    self_distilled : each student stays near the other, and near a moving average of itself.
    validate : hold out a fifth of the rows, and keep the student or average with the least PU
        error on them. Without this, or with under 50 labels, the first student is kept and there
        is no self-calibration.

    The other settings are those of :class:`~pucore.methods.training.classifier.TrainedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.SelfPUClassifier(class_prior=0.5, max_iter=20, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    self_paced: bool = True
    self_calibrated: bool = True
    self_distilled: bool = True
    validate: bool = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        from pucore.methods.training.networks import BestNetwork, seeded_layers
        from pucore.methods.training.students import Student

        positive, marginal = self._weights(Z, s, rng)
        unseen, best = None, BestNetwork(None)
        if self.validate and (held := validation_mask(s, rng)) is not None:
            unseen = Z[held]
            weights = subset_weights(positive, held), subset_weights(marginal, held)
            best = BestNetwork(lambda scorer: zero_one_risk(scorer(unseen) > 0, *weights))
            positive, marginal = subset_weights(positive, ~held), subset_weights(marginal, ~held)
            Z, s = Z[~held], s[~held]
        schedule = self._schedule(len(s), self.module)
        with seeded_layers(rng, needed=self.module is not None):
            trainers = [self._trainer(Z, schedule, rng, self.module) for _ in _PACES]
            students = [Student(each, Risk(positive, marginal, beta=0)) for each in trainers]
            networks, stage = [trainer.network for trainer in trainers], 0
            for done, rate, batch in schedule.steps(s, rng):
                best.consider(done, networks)
                epoch, rows = done * _EPOCHS, Z[batch.rows]
                early = _WARM_UP <= epoch < _DISTILL_FROM
                if self.self_paced and early and epoch // _WARM_UP > stage:
                    stage = int(epoch // _WARM_UP)
                    for student, pace in zip(students, _PACES, strict=True):
                        student.trust_surest(Z, s, share=pace * stage / 20)
                probe = None
                if self.self_calibrated and early and unseen is not None:
                    probe = unseen[rng.permutation(unseen.shape[0])[: schedule.batch_size]]
                gradients = [student.loss_gradient(rows, batch, probe) for student in students]
                if self.self_distilled and epoch >= _DISTILL_FROM:
                    weight = 0.3 * np.exp(-5 * (1 - (epoch - 30) / 400) ** 2)
                    for i, student in enumerate(students):
                        gradients[i] += student.distill(rows, students[1 - i], weight)
                    networks[2:] = [student.teacher for student in students]
                for gradient, student in zip(gradients, students, strict=True):
                    student.trainer.step(gradient, rate)
            self._scorer = best.choose(networks)
        self._record(students[0].risk, len(s))
