"""Ridge logistic regression with soft targets, on which most linear methods are built.

scikit-learn's solver takes neither soft targets nor targets above 1, which EM and the
propensity-weighted risk need, and its overhead per call exceeds a whole fit on a thousand rows.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, logit

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint

# Beyond this many columns, forming the Hessian costs more than the steps that it saves.
NEWTON_COLUMNS = 120
_LARGE_HESSIAN = 10_000_000
MAX_CHANCE = 0.999

# Maps the rows' scores to their total loss and its first and second derivative in each score.
RowLoss: TypeAlias = Callable[[Array], tuple[float, Array, Array]]


def with_intercept(Z: Matrix) -> Matrix:
    """Append a column of ones; the last coefficient of every linear model is its intercept."""
    if sparse.issparse(Z):
        return sparse.hstack([Z, np.ones((Z.shape[0], 1))], format="csr")
    design = np.ones((Z.shape[0], Z.shape[1] + 1), order="F")
    design[:, :-1] = Z
    return design


def linear_score(Z: Matrix, coef: Array) -> Array:
    """Evaluate coefficients, intercept last, on rows that have no column of ones."""
    return Z @ coef[:-1] + coef[-1]


def softplus(z: Array) -> Array:
    """log(1 + e^z) without overflow; several times quicker than ``np.logaddexp``."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def clipped_logit(chance: Array, margin: float) -> Array:
    """The log-odds of chances that are first kept at least ``margin`` away from 0 and 1."""
    return logit(np.clip(chance, margin, 1 - margin))


def capped_log_odds(log_chance: Array) -> Array:
    """The log-odds of an estimated chance that may exceed 1. Rows above the cap stay in order."""
    return log_chance - np.log(-np.expm1(np.minimum(log_chance, np.log(MAX_CHANCE))))


def suits_newton(design: Matrix) -> bool:
    return not sparse.issparse(design) and design.shape[1] <= NEWTON_COLUMNS


def hessian_type(design: Array) -> type:
    """Single precision for a large Hessian, which affects only the steps and not the optimum."""
    return np.float32 if design.size * design.shape[1] > _LARGE_HESSIAN else np.float64


def minimize_lbfgs(
    objective: Callable[[Array], tuple[float, Array]],
    start: Array,
    max_iter: int = 300,
    tol: float = 1e-9,
) -> optimize.OptimizeResult:
    """Minimise a function that returns its value and gradient, passing a checkpoint each step."""
    return optimize.minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: checkpoint(),
        options={"maxiter": max_iter, "ftol": tol},
    )


def minimize_convex(
    design: Matrix,
    loss: RowLoss,
    penalty: Array,
    start: Array,
    *,
    pull: Array | float = 0.0,
    max_iter: int = 50,
) -> Array:
    """Minimise loss(design·coef) + ½·Σ penalty·coef² − pull·coef, by Newton's method or L-BFGS."""

    def evaluate(coef: Array) -> tuple[float, Array, Array]:
        value, derivative, curvature = loss(design @ coef)
        gradient = design.T @ derivative + penalty * coef - pull
        return value + float(coef @ (0.5 * penalty * coef - pull)), gradient, curvature

    if not suits_newton(design):
        return minimize_lbfgs(lambda coef: evaluate(coef)[:2], start, 6 * max_iter, tol=1e-8).x

    coef = start
    value, gradient, curvature = evaluate(coef)
    for _ in range(max_iter):
        checkpoint()
        # rootᵀ·root takes half the work of a general product.
        roots = np.sqrt(np.maximum(curvature, 0))[:, None]
        root = np.multiply(design, roots, dtype=hessian_type(design))
        step = np.linalg.solve(root.T @ root + np.diag(penalty), gradient)
        if gradient @ step < 1e-7 * max(1.0, abs(value)):
            return coef - step
        for _ in range(40):
            lower, gradient, curvature = evaluate(coef - step)
            if lower <= value:
                break
            step = step / 2
        else:
            break
        coef, value = coef - step, lower
    return coef


def fit_logistic(
    design: Matrix,
    target: Array,
    weight: Array | None = None,
    *,
    ridge: float = 1.0,
    start: Array | None = None,
    pull: Array | float = 0.0,
    max_iter: int = 50,
) -> Array:
    """Minimise Σ weight·[log(1 + e^g) − target·g] + ½·ridge·‖w‖² − pull·coef, g = design·coef.

    ``design`` comes from :func:`with_intercept`. ``ridge=1`` is scikit-learn's ``C=1``. The
    intercept has a tiny penalty, which keeps it finite when the targets are all alike.
    """
    penalty = np.full(design.shape[1], float(ridge))
    penalty[-1] = 1e-6
    loss = _cross_entropy(target, weight)
    start = np.zeros(design.shape[1]) if start is None else start
    return minimize_convex(design, loss, penalty, start, pull=pull, max_iter=max_iter)


def fit_logistic_near(
    design: Matrix, target: Array, centre: Array, precision: Array, weight: Array | None = None
) -> Array:
    """Logistic regression under a Gaussian prior with this ``centre`` and ``precision``."""
    loss = _cross_entropy(target, weight)
    return minimize_convex(design, loss, precision, centre, pull=precision * centre)


def shift_to_sum(log_odds: Array, total: float) -> float:
    """What to add to the log-odds for their chances to sum to ``total``, or as near as they can."""
    if not len(log_odds):
        return 0.0
    share = logit(np.clip(total / len(log_odds), 1e-9, 1 - 1e-9))
    low, high = share - log_odds.max() - 1, share - log_odds.min() + 1
    return optimize.brentq(lambda shift: expit(log_odds + shift).mean() - expit(share), low, high)


def _cross_entropy(target: Array, weight: Array | None) -> RowLoss:
    weights = np.ones(len(target)) if weight is None else weight
    weighted_target = weights * target

    def loss(g: Array) -> tuple[float, Array, Array]:
        p = expit(g)
        expected = weights * p
        value = weights @ softplus(g) - weighted_target @ g
        return float(value), expected - weighted_target, expected * (1 - p)

    return loss
