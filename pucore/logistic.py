"""Ridge logistic regression with soft targets, the workhorse of the linear methods.

scikit-learn's solver takes neither soft targets nor targets above 1, which EM and the
propensity-weighted risk need, and its overhead per call exceeds a whole fit on a thousand rows.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from pucore.arrays import Array, Matrix
from pucore.interrupt import checkpoint

# Beyond this many columns, forming the Hessian costs more than the steps that it saves.
NEWTON_COLUMNS = 120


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


def suits_newton(design: Matrix) -> bool:
    return not sparse.issparse(design) and design.shape[1] <= NEWTON_COLUMNS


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


def fit_logistic(
    design: Matrix,
    target: Array,
    weight: Array | None = None,
    *,
    ridge: float = 1.0,
    start: Array | None = None,
    max_iter: int = 50,
) -> Array:
    """Minimise Σ weight·[log(1 + e^g) − target·g] + ½·ridge·‖w‖² over g = design·coef.

    ``design`` comes from :func:`with_intercept`. ``ridge=1`` is scikit-learn's ``C=1``. The
    intercept has a token penalty, which keeps it finite when the targets are all alike.
    """
    weight = np.ones(design.shape[0]) if weight is None else weight
    penalty = np.append(np.full(design.shape[1] - 1, float(ridge)), 1e-6)
    coef = np.zeros(design.shape[1]) if start is None else start

    def loss(coef: Array, g: Array) -> float:
        return float(weight @ (softplus(g) - target * g) + 0.5 * penalty @ coef**2)

    def gradient(coef: Array, p: Array) -> Array:
        return design.T @ (weight * (p - target)) + penalty * coef

    if not suits_newton(design):

        def objective(coef: Array) -> tuple[float, Array]:
            g = design @ coef
            return loss(coef, g), gradient(coef, expit(g))

        return minimize_lbfgs(objective, coef, max_iter=6 * max_iter, tol=1e-8).x

    g = design @ coef
    value = loss(coef, g)
    for _ in range(max_iter):
        checkpoint()
        p = expit(g)
        slope = gradient(coef, p)
        hessian = (design.T * (weight * p * (1 - p))) @ design + np.diag(penalty)
        step = np.linalg.solve(hessian, slope)
        if slope @ step < 1e-9 * max(1.0, abs(value)):
            return coef - step
        for _ in range(40):
            g = design @ (coef - step)
            if (lower := loss(coef - step, g)) <= value:
                break
            step = step / 2
        else:
            break
        coef, value = coef - step, lower
    return coef
