"""The base classes of every PU estimator, which check the input, scale it and make predictions."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pucore._core.arrays import Array, Matrix, Seed, as_binary, make_rng
from pucore._core.errors import InputError, check_choice, check_number, explain_missing_torch
from pucore._core.logistic import softplus
from pucore._core.scaling import Scaler
from pucore._core.tracing import Traced
from pucore._core.wording import counted, listed
from pucore.priors import estimate_prior
from pucore.review.view import check_review

# A sparse matrix of up to this many cells is made dense, and so fitted exactly as an array is,
# unless it has many columns and is mostly zeros, as word counts are.
DENSE_CELLS = 20_000_000
_MANY_COLUMNS, _LOW_DENSITY = 100, 0.1
_FEWEST_LABELS = 15
_quiet: ContextVar[bool] = ContextVar("quiet", default=False)


@dataclass(unsafe_hash=True)  # not frozen, since Python sets attributes on what it raises
class FitWarning(UserWarning):
    """A reason to doubt a fit: a ``code`` for programs and a ``message`` for people.

    ``fit`` issues each as a Python warning, and keeps it in the estimator's ``warnings_``.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=pucore.FitWarning):
    ...     model = pucore.NaiveClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> model.warnings_[0].code
    'few-labels'
    """

    code: str
    message: str

    def __post_init__(self) -> None:
        super().__init__(self.code, self.message)

    def __str__(self) -> str:
        return self.message


@contextmanager
def quiet_fits() -> Iterator[None]:
    """Fits in this thread only fill their ``warnings_``, for a caller that reports those itself."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


@dataclass(kw_only=True, repr=False, eq=False)
class PUClassifier(ClassifierMixin, BaseEstimator):
    """Learns the true class y from rows of which only some positives are labeled.

    A subclass supplies ``_fit`` and ``_score``, which see standardised rows. As a dataclass, it
    inherits the arguments ``class_prior`` and ``random_state``. It may add ``standardize``, whose
    False passes the rows on unscaled, and ``case_control``, whose True says that the unlabeled rows
    are a separate sample of the population.

    Attributes
    ----------
    classes_ : the two values of the labels, in which ``predict`` answers; the positive is last.
    class_prior_ : the prior that was given, or else the method's estimate of P(y=1).
    converged_ : whether the optimisation met its stopping rule.
    scaler_ : how the columns were put on one scale.
    verdicts_seen_ : which of a review's random checks ``fit`` was given.
    warnings_ : a list of :class:`FitWarning`, empty if nothing looked wrong.
    """

    class_prior: float | None = None
    random_state: Seed = None
    _keeps_sparse: ClassVar[bool] = False
    _uses_prior: ClassVar[bool] = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        """Learn from scaled rows. ``class_prior_`` is the given prior, or NaN to be replaced."""
        raise NotImplementedError

    def _score(self, Z: Matrix) -> Array:
        """The log-odds of y=1, or a score that is above 0 for the rows called positive."""
        raise NotImplementedError

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Fit to the labels s (scikit-learn names them ``y``): 1 if labeled, else 0 or −1."""
        return self._fit_with(X, y)

    def _fit_with(self, X: Matrix, y: ArrayLike, **extras: Any) -> Self:
        """Run a fit, passing on to ``_fit`` whatever else a subclass's ``fit`` accepts."""
        X, labels = self._validated(X, y, reset=True)
        X, s = as_pu_data(X, labels)
        self.classes_ = np.unique(labels)
        if sparse.issparse(X) and not self._keeps_sparse and np.prod(X.shape) > DENSE_CELLS:
            raise InputError(
                f"{type(self).__name__} would have to make this sparse {X.shape[0]:,} × "
                f"{X.shape[1]:,} matrix dense. Use nnpu or an LBE method, or keep fewer columns."
            )
        self.verdicts_seen_: set[tuple[str, int]] = set()
        if (review := extras.get("review")) is not None:
            # Positives that the review found count as unlabeled: the usual labeling missed them.
            s = s * ~check_review(review, s).checked
            self.verdicts_seen_ = {check.slot for check in review.checks if check.design}
        self.converged_ = True
        self.warnings_: list[FitWarning] = []
        self.class_prior_ = self._given_prior(s)
        standardize = getattr(self, "standardize", True)
        self.scaler_ = Scaler.fit(X) if standardize else Scaler(None, np.ones(X.shape[1]))
        Z = self._apply_scaler(X)
        with explain_missing_torch(), quiet_fits():
            self._fit(Z, s, make_rng(self.random_state), **extras)
        self._check_fit(Z, s)
        if not _quiet.get():
            for warning in self.warnings_:
                named = FitWarning(warning.code, f"{type(self).__name__}: {warning}")
                warnings.warn(named, stacklevel=3)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """A score that is above 0 for the rows called positive."""
        return self._score(self._scaled(X))

    def predict_proba(self, X: Matrix) -> Array:
        """P(y=0|x) and P(y=1|x), as two columns."""
        h = expit(self.decision_function(X))
        return np.column_stack([1 - h, h])

    def predict(self, X: Matrix) -> Array:
        """The estimated true class y, coded as the labels were."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(np.intp)]

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Balanced accuracy against classes or labels, coded in any way that ``fit`` takes.

        Plain accuracy against the labels would reward calling the hidden positives negative.
        """
        truth, called = as_binary(y, "a positive"), self.predict(X) == 1
        score = balanced_accuracy_score(truth, called, sample_weight=sample_weight)
        return round(float(score), 12)  # a mean of two shares would print as 0.6779999999999999

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def _validated(self, *arrays: Any, reset: bool) -> Any:
        try:
            checked = validate_data(
                self, *arrays, reset=reset, accept_sparse="csr", dtype=np.float64, order="C"
            )
            if reset and checked[1].dtype.kind not in "biu":  # whole numbers always pass
                check_classification_targets(checked[1])
        except ValueError as error:
            if text := text_columns(arrays[0]):
                raise InputError(
                    f"A method takes numbers, but {listed(text)} holds text or dates. Encode it, "
                    "or give the whole table to pucore.compare."
                ) from error
            fitted = getattr(self, "feature_names_in_", None)
            if not reset and fitted is not None and "feature names" in str(error):
                raise InputError(f"{error}Pass these columns, in order: {list(fitted)}.") from error
            raise InputError(str(error)) from error
        return checked

    def _given_prior(self, s: Array) -> float:
        if self.class_prior is None:
            return np.nan
        prior = check_number("class_prior", self.class_prior, 0, 1, ends="()")
        # A population's prior may fall short of a sample's labeled share by sampling error.
        slack = 3 * np.sqrt(prior * (1 - prior) / len(s))
        if not getattr(self, "case_control", False) and prior + slack < s.mean():
            separate = " If the labeled rows were collected separately, set case_control=True."
            raise InputError(
                f"class_prior is {prior:g}, but {s.mean():.1%} of the rows are labeled positive "
                "already. Give a prior of at least that share, or none."
                + (separate if hasattr(self, "case_control") else "")
            )
        return prior

    def _needed_prior(self, Z: Matrix, s: Array, rng: np.random.Generator) -> float:
        """The prior for a method that requires one: the one given, or else BBE's estimate."""
        if np.isnan(self.class_prior_):
            case_control = getattr(self, "case_control", False)
            self.class_prior_ = estimate_prior(Z, s, case_control=case_control, random_state=rng)
        return self.class_prior_

    def _scaled(self, X: Matrix) -> Matrix:
        if self._needs_no_check(X):
            return self._apply_scaler(X)
        check_is_fitted(self)
        return X if isinstance(X, Traced) else self._apply_scaler(self._validated(X, reset=False))

    def _needs_no_check(self, X: Matrix) -> bool:
        """Whether the rows are plainly valid, so that scikit-learn's slow checks can be skipped."""
        return (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.flags.c_contiguous
            and X.size > 0
            and hasattr(self, "scaler_")
            and not hasattr(self, "feature_names_in_")
            and X.shape[1:] == (self.n_features_in_,)
            and bool(np.isfinite(X).all())
        )

    def _apply_scaler(self, X: Matrix) -> Matrix:
        Z = self.scaler_(X)
        return Z.toarray() if sparse.issparse(Z) and not self._keeps_sparse else Z

    def _warn(self, code: str, message: str) -> None:
        self.warnings_.append(FitWarning(code, message))

    def _check_fit(self, Z: Matrix, s: Array) -> None:
        """Fill in a missing prior, and warn of the faults that any method can have."""
        score = self.held_out_scores_ if hasattr(self, "held_out_scores_") else self._score(Z)
        if np.isnan(self.class_prior_):
            self.class_prior_ = float(expit(score).mean())
        if self.class_prior is not None and not self._uses_prior:
            self._warn(
                "prior-unused", "Its own fit has no use for the class prior that it was given."
            )
        if s.sum() < _FEWEST_LABELS:
            self._warn(
                "few-labels", f"It rests on only {counted(s.sum(), 'label')}. Label more rows."
            )
        if not self.converged_:
            self._warn(
                "not-converged",
                "The fit stopped before it converged. Allow more iterations, or distrust it.",
            )
        called = score > 0
        if called.mean() > 0.97:
            self._warn("collapsed", "The fit collapsed: it calls nearly every row positive.")
        elif called.mean() < min(0.03, s.mean() / 4):
            self._warn("collapsed", "The fit collapsed: it calls almost no row positive.")


class PropensityClassifier(PUClassifier):
    """A PU classifier that also estimates η(x), the chance that a positive gets labeled."""

    def _propensity_score(self, Z: Matrix) -> Array:
        """The log-odds of η."""
        raise NotImplementedError

    def predict_propensity(self, X: Matrix) -> Array:
        """η(x) = P(s=1 | y=1, x). It means little where there are no positives."""
        return expit(self._propensity_score(self._scaled(X)))

    def predict_hidden(self, X: Matrix) -> Array:
        """P(y=1 | x, s=0): the chance that an unlabeled row is a hidden positive."""
        Z = self._scaled(X)
        return hidden_chance(self._score(Z), self._propensity_score(Z))

    def _eta_columns(self) -> Array | None:
        """The positions of the ``propensity_columns``, or None if η may use all columns."""
        names = list(getattr(self, "feature_names_in_", []))
        return column_positions(self.propensity_columns, self.n_features_in_, names)


def text_columns(X: Any) -> list[str]:
    """The columns of a DataFrame that cannot be taken as numbers."""
    found = []
    for name in getattr(X, "columns", ()):
        try:
            np.asarray(X[name], dtype=object).astype(float)
        except (TypeError, ValueError):
            found.append(str(name))
    return found


def hidden_chance(a: Array, b: Array) -> Array:
    """h(1 − η) / (1 − hη), from the log-odds ``a`` of h and ``b`` of η."""
    return expit(a - softplus(b))


def as_pu_data(X: Matrix, labels: Array) -> tuple[Matrix, Array]:
    """Check that both labels occur, code them as 1 and 0, and make a small sparse matrix dense."""
    s = as_binary(labels, "a labeled positive")
    if s.min() == s.max():
        which = "Every" if s[0] else "No"
        raise InputError(
            f"{which} row is labeled, so the labels hold only one class. PU learning needs "
            "some labeled positives (1) and some unlabeled rows (0)."
        )
    if not sparse.issparse(X) or (cells := X.shape[0] * X.shape[1]) > DENSE_CELLS:
        return X, s
    return X if X.shape[1] > _MANY_COLUMNS and X.nnz < _LOW_DENSITY * cells else X.toarray(), s


def column_positions(
    columns: Sequence[int | str] | None, n_columns: int, names: list[str]
) -> Array | None:
    """The positions of the ``propensity_columns`` that η may use, or None for all."""
    if columns is None:
        return None
    if isinstance(columns, str) or not np.iterable(columns):
        raise InputError("propensity_columns must be a list; an empty one makes η constant.")
    positions = set()
    for column in columns:
        if isinstance(column, str) and names:
            positions.add(names.index(check_choice("propensity column", column, names)))
        elif (
            isinstance(column, Integral)
            and not isinstance(column, bool)
            and 0 <= int(column) < n_columns
        ):
            positions.add(int(column))
        else:
            raise InputError(
                f"propensity_columns holds {column!r}. Give positions from 0 to "
                f"{n_columns - 1}, or names if X is a DataFrame."
            )
    if len(positions) == n_columns:
        return None
    return np.array(sorted(positions), dtype=np.int64)
