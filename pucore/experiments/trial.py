"""One trial: a method is fitted to a labeled sample, and scored on its test rows.

Scenes, comparisons, sweeps and reproductions differ only in the samples that they bring.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.logistic import shift_to_sum
from pucore.experiments.oracle import ORACLE, fit_oracle
from pucore.experiments.sample import Sample
from pucore.methods.base import FitWarning, quiet_fits
from pucore.methods.lookup import find_method, known_method
from pucore.methods.registry import METHODS
from pucore.metrics.supervised import classification_metrics, eta_error, hidden_metrics

FAILURES = (Exception, SystemExit)  # a user's method may call sys.exit
_POOLED = FitWarning(
    "case-control",
    "It has no case-control form, so the two samples were pooled. Trust its ranking more than "
    "its probabilities.",
)


@dataclass(frozen=True, eq=False)
class Scores:
    """P(y=1|x) for each row; P(y=1|x, s=0) and η too from a method that has them."""

    p_positive: Array
    p_hidden: Array | None = None
    propensity: Array | None = None

    @property
    def chance(self) -> Array:
        """The score by which unlabeled rows are ranked."""
        return self.p_positive if self.p_hidden is None else self.p_hidden

    def shifted(self, shift: float) -> "Scores":
        """With ``shift`` added to the log-odds of ``chance``, which becomes ``p_hidden``.

        A missing label never raises a row's chance, so ``p_positive`` is kept at least as high.
        """
        hidden = expit(self._log_odds + shift)
        return Scores(np.maximum(self.p_positive, hidden), hidden, self.propensity)

    def shift_to(self, hidden: float, unlabeled: Array) -> float:
        """The shift after which the marked rows' chances sum to ``hidden``."""
        return shift_to_sum(self._log_odds[unlabeled], hidden)

    @property
    def _log_odds(self) -> Array:
        return logit(np.clip(self.chance, 1e-300, 1 - 1e-16))

    def columns(self) -> dict[str, Array]:
        return {name: values for name, values in vars(self).items() if values is not None}


@dataclass(frozen=True, eq=False)
class Fit:
    """One method's result on one sample. A failed fit has an ``error`` and no numbers.

    Attributes
    ----------
    class_prior, told_prior : the population's P(y=1), and whether the method was given it.
    pooled : the model saw case-control samples as one.
    held_out, metrics : its scores of the test rows, and how they match the known classes.
    eta_error, eta_mean : of its η, over the test positives if their η is known, and otherwise
        over the training positives.
    """

    name: str
    title: str
    model: Any = None
    class_prior: float | None = None
    told_prior: bool = False
    pooled: bool = False
    warnings: tuple[FitWarning, ...] = ()
    held_out: Scores | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    eta_error: float | None = None
    eta_mean: float | None = None
    error: str | None = None

    @property
    def accuracy(self) -> float:
        return self.metrics.get("accuracy", np.nan)

    def predict(self, X: Array) -> Scores:
        """Score any rows. If ``pooled``, the population's P(y=1|x) is the model's given s=0."""
        positive = self.model.predict_proba(X)[:, 1].copy()
        hidden = self.model.predict_hidden(X) if hasattr(self.model, "predict_hidden") else None
        return self._scores(X, positive, hidden)

    def training_scores(self, X: Array) -> Scores:
        """Score the training rows. A model that would memorise them gives held-out scores."""
        model = self.model
        if not hasattr(model, "held_out_scores_"):
            return self.predict(X)
        return self._scores(X, expit(model.held_out_scores_), model.hidden_chances_)

    def _scores(self, X: Array, positive: Array, hidden: Array | None) -> Scores:
        model = self.model
        eta = model.predict_propensity(X) if hasattr(model, "predict_propensity") else None
        scores = Scores(hidden if self.pooled and hidden is not None else positive, hidden, eta)
        if not all(np.isfinite(values).all() for values in scores.columns().values()):
            raise InputError("Its scores are not finite. Look for extreme values in the columns.")
        return scores


def run_trial(name: str, sample: Sample, **options: Any) -> Fit:
    """Fit and score. A failure is returned, not raised, so that other methods go on."""
    try:
        return score_fit(fit_method(name, sample, **options), sample)
    except FAILURES as error:
        return Fit(name, method_title(name), error=describe_failure(error))


@quiet_fits()
def fit_method(name: str, sample: Sample, **options: Any) -> Fit:
    """Fit a method of the registry, or the oracle. ``options`` overrule what it would be given."""
    if name == ORACLE:
        model = fit_oracle(sample)
        warnings = tuple(model.warnings_)
        return Fit(name, method_title(name), model, model.class_prior_, warnings=warnings)
    method = find_method(name)
    given = sample.knowledge.arguments_for(method, sample.s)
    settings = given.settings | options
    model = method.build(random_state=sample.seed, **settings)
    model = model.fit(sample.X, sample.s, **given.fit_arguments)
    labeled, pooled = given.pooled or 0.0, given.pooled is not None
    reviewed = "review" in given.fit_arguments  # a review measures what pooling leaves unknown
    return Fit(
        name,
        method.title,
        model,
        class_prior=max(0.0, (float(model.class_prior_) - labeled) / (1 - labeled)),
        told_prior=settings["class_prior"] is not None and method.uses_prior,
        pooled=pooled,
        warnings=(*model.warnings_, _POOLED) if pooled and not reviewed else tuple(model.warnings_),
    )


def score_fit(fit: Fit, sample: Sample) -> Fit:
    """Add the scores of the sample's test rows, and whatever its truth allows to be measured."""
    if sample.X_test is None:
        return fit
    score = fit.training_scores if sample.X_test is sample.X else fit.predict
    scores, y = score(sample.X_test), sample.y_test
    fit = replace(fit, held_out=scores)
    if y is None or not (known := y >= 0).any():
        return fit
    fit = replace(fit, metrics=classification_metrics(y[known], scores.p_positive[known]))
    if scores.propensity is None:
        return fit
    if sample.eta_test is not None and (y == 1).any():
        eta, estimate = sample.eta_test, scores.propensity
    elif sample.labeling is not None and sample.y is not None:
        y, eta, estimate = sample.y, sample.labeling.eta, fit.model.predict_propensity(sample.X)
    else:
        return fit
    return replace(
        fit, eta_error=eta_error(y, eta, estimate), eta_mean=float(estimate[y == 1].mean())
    )


def score_unlabeled(fit: Fit, sample: Sample) -> dict[str, float]:
    """How well a fit finds the positives among its training rows that have no label or verdict."""
    assert sample.y is not None and fit.class_prior is not None
    review, left = sample.knowledge.review, sample.s == 0
    left = left if review is None else left & ~review.checked
    scores = fit.training_scores(sample.X)
    if sample.knowledge.case_control:  # the unlabeled rows are the population
        chance = scores.p_positive
    elif scores.p_hidden is not None:
        chance = scores.p_hidden
    else:  # a method with no η assumes uniform labeling
        rate = min(sample.s.mean() / fit.class_prior, 1 - 1e-6)
        chance = scores.p_positive * (1 - rate) / (1 - rate * scores.p_positive)
    return hidden_metrics(sample.y[left], chance[left])


def method_title(text: str) -> str:
    """The title of "name" or "name(settings)"; a method that this version lacks keeps its name."""
    if method := known_method(text):
        return method.title
    name, bracket, rest = text.partition("(")
    title = "Supervised" if name == ORACLE else METHODS[name].title if name in METHODS else name
    return f"{title} ({rest}" if bracket else title


def describe_failure(error: BaseException) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
