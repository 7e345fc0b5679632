"""How the default LBE-MLP is trained and chosen. This loads torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import entr, logit

from pucore.arrays import Array, Matrix
from pucore.errors import check_count, check_number
from pucore.folds import validation_mask
from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import BY_COLUMNS, Orientation, Stage
from pucore.methods.lbe.likelihood import RowTerms, log_likelihood, row_terms
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.training import History, batches, make_learners

if TYPE_CHECKING:
    from pucore.methods.lbe.network import LBENetworkClassifier

K = dict(ent=0.1, da=1.0, db=0.05, warm=0.5, margin=0.02, lr=0.05, anchor=0.05, z=1.0)
_STEPS, _PATIENCE = 10, 5
_PRIOR_WEIGHT = 10.0

BY_CONSTANT_START = Orientation(
    "start", "h is the network that was trained first, while η was held constant.", ambiguous=False
)


@dataclass(frozen=True)
class Run:
    """A training run, cut off at its best iteration, and that iteration's held-out losses."""

    stages: list[Stage]
    n_iter: int
    converged: bool
    losses: Array


def train_best(
    model: "LBENetworkClassifier", Z: Matrix, s: Array, rng: np.random.Generator
) -> tuple[Run, Orientation, list[FitWarning]]:
    """Train the candidates, and return the one to keep with its orientation and doubts."""
    held_out = validation_mask(s, rng)
    fresh = _train(model, Z, s, held_out, None, rng)
    by_start = BY_CONSTANT_START if model._eta_columns() is None else BY_COLUMNS
    if model._has_modules():
        return fresh, by_start, []
    columns = model._eta_columns()
    line = LBEClassifier(
        propensity_columns=None if columns is None else columns.tolist(),
        class_prior=model.class_prior,
        random_state=rng,
    ).fit(Z, s)
    offsets = np.array(
        [
            np.append(line.coef_, line.intercept_),
            np.append(line.propensity_coef_, line.propensity_intercept_),
        ]
    )
    bent = _train(model, Z, s, held_out, offsets, rng)
    rows = slice(None) if held_out is None else held_out
    first = bent.stages[0]
    gain = row_terms(first.h(Z[rows]), first.eta(Z[rows]), s[rows]).loss - fresh.losses
    model.dbg = dict(
        gain=gain.mean(),
        se=gain.std() / np.sqrt(len(gain)),
        tg=fresh.stages[-1].log_likelihood - first.log_likelihood,
        bg=(bent.losses - fresh.losses).mean(),
        fresh=fresh,
        bent=bent,
    )
    if gain.mean() > K["margin"]:
        return fresh, by_start, []
    doubts = [warning for warning in line.warnings_ if warning.code == "mirror-ambiguous"]
    return bent, line.orientation_, doubts


def _train(
    model: "LBENetworkClassifier",
    Z: Matrix,
    s: Array,
    held_out: Array | None,
    offsets: Array | None,
    rng: np.random.Generator,
) -> Run:
    """Descend on the likelihood and the entropy of h, from ``offsets`` or from scratch."""
    max_iter = check_count("max_iter", model.max_iter)
    if offsets is not None:
        max_iter = -(-max_iter // 2)
    rows = np.arange(len(s)) if held_out is None else np.flatnonzero(~held_out)
    judged = rows if held_out is None else np.flatnonzero(held_out)
    decay = (K["db"] if offsets is None else K["da"]) / len(rows)
    if model.weight_decay is not None:
        decay = check_number("weight_decay", model.weight_decay, 0)
    h, eta = make_learners(model, Z, rng, decay, offsets)
    top_rate = min(K["lr"], h.size**-0.5) * (2 if offsets is None else 0.5)
    if model.learning_rate is not None:
        top_rate = check_number("learning_rate", model.learning_rate, 0, ends="(]")
    prior = model.class_prior
    history = History(h, eta, max_iter)

    def slope_in_a(a: Array, terms: RowTerms) -> Array:
        pull = -K["ent"] * a
        if prior is not None:
            pull += 2 * _PRIOR_WEIGHT * (terms.h.mean() - prior)
        return terms.h - terms.q + pull * terms.h * (1 - terms.h)

    def judge() -> tuple[float, Run]:
        h_now, eta_now = h.snapshot(), eta.snapshot()
        a, b = h_now(Z), eta_now(Z)
        history.add(Stage(h_now, eta_now, log_likelihood(a, b, s)))
        terms = row_terms(a[judged], b[judged], s[judged])
        value = terms.loss.mean() + K["ent"] * np.mean(entr(terms.h) + entr(1 - terms.h))
        if prior is not None:
            value += _PRIOR_WEIGHT * (terms.h.mean() - prior) ** 2
        return value, Run(list(history.stages), history.count - 1, True, terms.loss)

    warm_up = round(K["warm"] * max_iter) if offsets is None else 0
    rate_of_labels = min(s.mean() / (prior or (1 + s.mean()) / 2), 0.99)
    if offsets is None:
        eta.offset[-1] = logit(rate_of_labels)
    best_value, best = judge()
    for iteration in range(1, max_iter + 1):
        rate = top_rate * min(1, 2 * (1 - (iteration - 1) / max_iter))
        for batch in batches(rows, Z.shape[1], model.batch_size, _STEPS, rng):
            x, labels = Z[batch], s[batch]
            a = h.forward(x)
            if iteration <= warm_up:
                terms = row_terms(a, np.full(len(a), eta.offset[-1]), labels)
                eta.offset[-1] -= 0.5 * np.mean(terms.eta - terms.q_mirror)
            else:
                terms = row_terms(a, eta.forward(x), labels)
                eta.step(terms.eta - terms.q_mirror, rate / 4)
            slope = slope_in_a(a, terms)
            if offsets is not None:
                slope += K["anchor"] * (terms.h - 1 / (1 + np.exp(-np.clip(x @ offsets[0, :-1] + offsets[0, -1], -30, 30))))
            h.step(slope, rate)
        value, run = judge()
        if value < best_value or iteration <= warm_up:
            best_value, best = value, run
        elif iteration - best.n_iter >= _PATIENCE:
            break
    return best
