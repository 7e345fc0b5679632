"""How the default LBE-MLP is trained and chosen. This loads torch."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import entr, expit, logit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.folds import held_out_masks
from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import Orientation, Stage, verdicts_of
from pucore.methods.lbe.doubts import DOUBTS
from pucore.methods.lbe.islands import (
    FEW_COLUMNS,
    find_islands,
    island_classes,
    mostly_bare,
    telling_columns,
    without_contradicted,
)
from pucore.methods.lbe.likelihood import RowTerms, row_terms, verdict_loss
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.network_pair import NetworkPair, StageLog
from pucore.methods.training.scorers import ColumnScorer, LinearScorer
from pucore.review.view import Review

_STEPS = 10  # Adam steps in an iteration, at least
_ENTROPY = 0.1  # of h, for each row: it moves the boundary to where rows are few
_ANCHOR = 0.3  # holds a corrected h to the linear one where the labels are silent
_PRIOR = 10.0  # of (mean h − α)², for each row
_OVERFIT = 0.02  # training ends once the held-out objective is this far above its best
# Log-likelihood for each labeled row. A network from scratch must gain this much over the line,
# since its h can also gain by taking on the shape of the labeling.
_CLEAR_GAIN, _DECISIVE_GAIN = 0.08, 0.35
_SETTLED = 0.01
_VERDICTS_LEAD = 6.0  # nats by which the verdicts must prefer one candidate to decide alone

BY_ISLANDS = Orientation(
    "gap",
    "It assumes that a dense cluster has one class: h follows the edges of those with labels.",
    False,
)
BY_CONSTANT_START = Orientation(
    "start", "h is the network that was trained first, while η was held constant.", False
)
_LOOSE = FitWarning("no-gap", DOUBTS["no-gap"])
_BARE = FitWarning(
    "bare-clusters",
    "Most clusters hold next to no labels. They may be negative, or kinds of positive that are "
    "hardly ever labeled. Checking a few rows of each would settle it.",
)


@dataclass(frozen=True)
class Run:
    """A training run up to one of its iterations, and each row's loss there.

    ``tried`` holds all of its stages, those after that iteration too.
    """

    stages: list[Stage]
    n_iter: int
    converged: bool
    losses: Array
    tried: list[Stage] = field(default_factory=list)
    from_line: bool = False


def train_best(candidates: "Candidates") -> tuple[Run, Orientation, list[FitWarning]]:
    """Train from scratch or correct the linear fit; return the run, orientation and doubts."""
    Z, s, rng, pair = candidates.Z, candidates.s, candidates.rng, candidates.pair
    own_modules = pair.h_module is not None or pair.eta_module is not None
    telling = None if own_modules and Z.shape[1] > FEW_COLUMNS else telling_columns(Z, s, rng)
    island = np.zeros(len(s), np.int64) if telling is None else find_islands(Z[:, telling], rng)
    classes, verdicts = island_classes(island, s), candidates.verdicts
    if verdicts is not None:
        classes = without_contradicted(classes, verdicts)
    on_island = ~np.isnan(classes)
    by_fresh = BY_ISLANDS if on_island.any() else BY_CONSTANT_START
    by_fresh = by_fresh if pair.eta_columns is None else Orientation.by("columns")
    by_fresh = by_fresh if verdicts is None else Orientation.by("review")
    if own_modules:
        return candidates.from_scratch(classes), by_fresh, []

    line, h, eta = candidates.line(np.arange(len(s)))
    crossed = np.mean((h(Z) > 0)[on_island] != classes[on_island]) if on_island.any() else 0.0
    may_bend = crossed > 0.03 if on_island.any() else candidates.holds_out
    fresh = candidates.on_columns(telling, classes) if may_bend else None
    if fresh is not None and _bends(candidates, fresh, telling is not None, crossed):
        run, orientation = fresh, by_fresh
        doubts = [_LOOSE] * (by_fresh is BY_CONSTANT_START and candidates.class_prior is None)
    else:
        run, orientation = candidates.from_line(h, eta), line.orientation_
        doubts = [warning for warning in line.warnings_ if warning.code in DOUBTS]
    if verdicts is None and mostly_bare(island, s):
        doubts.append(_BARE)
    return run, orientation, doubts


def _bends(candidates: "Candidates", fresh: Run, few: bool, crossed: float) -> bool:
    """Whether networks from scratch beat a line that was fitted to the same rows.

    If that line has ``crossed`` a whole island, they need only not be clearly worse.
    """
    Z, s, verdicts = candidates.Z, candidates.s, candidates.verdicts
    a, b = (factor(Z) for factor in candidates.line(candidates.rows)[1:])
    if verdicts is not None:
        last = fresh.stages[-1]
        lead = verdict_loss(a, b, verdicts) - verdict_loss(last.h(Z), last.eta(Z), verdicts)
        if abs(lead) > _VERDICTS_LEAD:
            return lead > 0
    # Each row's loss is capped, so that a few confident misses do not decide.
    gain = np.minimum(row_terms(a, b, s).loss, 3) - np.minimum(fresh.losses, 3)
    held_out, overall = gain[candidates.validation].mean() / s.mean(), gain.mean() / s.mean()
    # With few columns a network overfits little, so the training rows have a say too.
    needed = -_CLEAR_GAIN if crossed > 0.2 else _CLEAR_GAIN
    return bool((held_out + overall) / 2 > needed if few else held_out > _DECISIVE_GAIN)


@dataclass(eq=False)
class Candidates:
    """Descends on the likelihood and the entropy of h, and watches both on held-out rows."""

    pair: NetworkPair
    Z: Matrix
    s: Array
    rng: np.random.Generator
    max_iter: int
    weight_decay: float | None
    learning_rate: float | None
    class_prior: float | None
    review: Review | None

    def __post_init__(self) -> None:
        s, rng = self.s, self.rng
        self.verdicts = verdicts_of(self.review)
        self.holds_out = min(s.sum(), len(s) - s.sum()) >= 25
        self.rows = self.validation = np.arange(len(s))
        if self.holds_out:
            held_out = held_out_masks(s, 5, rng)[0]
            if self.verdicts is not None:
                held_out &= np.isnan(self.verdicts)
            self.rows, self.validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def line(self, rows: Array) -> tuple[LBEClassifier, LinearScorer, LinearScorer]:
        """LBE-LF fitted to some rows, and its two factors."""
        columns = self.pair.eta_columns
        line = LBEClassifier(
            propensity_columns=None if columns is None else columns.tolist(),
            class_prior=self.class_prior,
            random_state=self.rng,
        ).fit(self.Z[rows], self.s[rows], self.review and self.review.among(rows))
        h = LinearScorer(np.append(line.coef_, line.intercept_))
        return line, h, LinearScorer(np.append(line.propensity_coef_, line.propensity_intercept_))

    def on_columns(self, columns: Array | None, islands: Array) -> Run:
        """Train from scratch on some columns alone, since a network would fit the idle ones too."""
        if columns is None or len(columns) == self.Z.shape[1]:
            return self.from_scratch(islands)
        narrow, for_eta = copy(self), self.pair.eta_columns
        if for_eta is not None:
            columns = np.union1d(columns, for_eta)
            narrow.pair = replace(self.pair, eta_columns=np.searchsorted(columns, for_eta))
        narrow.Z = self.Z[:, columns]
        run = narrow.from_scratch(islands)

        def widened(stage: Stage) -> Stage:
            h, eta = (ColumnScorer(factor, columns) for factor in (stage.h, stage.eta))
            return Stage(h, eta, stage.log_likelihood)

        stages, tried = (list(map(widened, part)) for part in (run.stages, run.tried))
        return replace(run, stages=stages, tried=tried)

    def from_scratch(self, islands: Array) -> Run:
        """Train h under a constant η, then both. Rows on ``islands`` have their class given."""
        self._start(decay=0.05, speed=2.0, offsets=None)
        if self.pair.h_module is None:
            for weight in self.h.weights[:2]:  # nearly linear units find no gradient on XOR
                weight.data.mul_(2.5)
        offset = self.eta.offset
        assert offset is not None
        prior = self.class_prior or (1 + self.s.mean()) / 2
        offset[-1] = logit(min(self.s.mean() / prior, 0.99))
        warm_up, lowest = round(0.4 * self.max_iter), np.inf
        self._record()
        for _ in range(warm_up):
            for batch in self._batches():
                a = self.h.forward(self.Z[batch])
                terms = row_terms(a, np.full(len(a), offset[-1]), self.s[batch])
                q, weight = self._classes(terms, islands, batch)
                offset[-1] -= 0.5 * np.mean(q * (terms.eta - self.s[batch]))
                self.h.step(
                    (weight * (terms.h - q) + self._prior_gradient(terms)) / len(a), self.rate
                )
            lowest = min(lowest, value := self._record()[1].losses[self.validation].mean())
            if value > lowest + _OVERFIT:
                break
        return self._descend(self.max_iter - warm_up, islands, None, _OVERFIT)

    def from_line(self, h: LinearScorer, eta: LinearScorer) -> Run:
        """Train corrections to linear factors, and keep them only while they help."""
        self._start(decay=1.0, speed=0.5, offsets=np.array([h.coef, eta.coef]))
        self._record()
        islands = np.full(len(self.s), np.nan)
        return self._descend(-(-self.max_iter // 3), islands, expit(h(self.Z)), 0.0)

    def _start(self, decay: float, speed: float, offsets: Array | None) -> None:
        """Make the networks. By default the weight decay shrinks as the rows grow in number."""
        decay = decay / len(self.rows) if self.weight_decay is None else self.weight_decay
        check_number("weight_decay", decay, 0)
        self.h, self.eta = self.pair.trainers(self.Z, self.rng, decay, offsets)
        rate = speed * min(0.05, self.h.size**-0.5)
        rate = rate if self.learning_rate is None else self.learning_rate
        self.rate = check_number("learning_rate", rate, 0, ends="(]")
        self.history = StageLog(self.h, self.eta, self.max_iter)

    def _descend(self, iterations: int, islands: Array, anchor: Array | None, slack: float) -> Run:
        """Return the latest iteration whose held-out objective is within ``slack`` of the best."""
        lowest, kept = self.latest
        for iteration in range(iterations):
            rate = self.rate * min(1, 2 * (1 - iteration / iterations))
            for batch in self._batches():
                rows, s = self.Z[batch], self.s[batch]
                a = self.h.forward(rows)
                terms = row_terms(a, self.eta.forward(rows), s)
                q, weight = self._classes(terms, islands, batch)
                gradient = weight * (terms.h - q) - _ENTROPY * a * terms.h * (1 - terms.h)
                if anchor is not None:
                    gradient += _ANCHOR * (terms.h - anchor[batch])
                self.h.step((gradient + self._prior_gradient(terms)) / len(a), rate)
                self.eta.step(q * (terms.eta - s) / len(a), rate / 2)
            value, run = self._record()
            lowest = min(lowest, value)
            if value <= lowest + slack:
                kept = run
            elif run.n_iter - kept.n_iter >= 4:
                break
        # A run that was cut short of its last iteration had stopped improving.
        if kept is not run:
            kept = replace(kept, n_iter=max(kept.n_iter, 1), converged=True)
        return replace(kept, tried=run.stages, from_line=anchor is not None)

    def _classes(self, terms: RowTerms, islands: Array, batch: Array) -> tuple[Array, Array]:
        """Each row's chance of being positive, and its weight in h's loss.

        A verdict overrules an island, and either the E-step. The verdicts together weigh at least
        a tenth of the rows, since a network would overlook a few among thousands.
        """
        q = np.where(np.isnan(islands[batch]), terms.q, islands[batch])
        if self.verdicts is None:
            return q, np.ones(len(q))
        checked = ~np.isnan(self.verdicts)
        weight = np.where(checked[batch], max(1, 0.1 / checked.mean()), 1)
        return np.where(checked[batch], self.verdicts[batch], q), weight

    def _batches(self) -> Iterator[Array]:
        return self.pair.iteration(self.rows, self.Z.shape[1], _STEPS, self.rng)

    def _prior_gradient(self, terms: RowTerms) -> Array | float:
        if self.class_prior is None:
            return 0.0
        return 2 * _PRIOR * (terms.h.mean() - self.class_prior) * terms.h * (1 - terms.h)

    def _record(self) -> tuple[float, Run]:
        """Add the networks to the history; return their held-out objective and the run so far."""
        history = self.history
        before = history.stages[-1].log_likelihood if history.stages else -np.inf
        terms = history.record(self.Z, self.s)
        settled, chance = -terms.loss.mean() - before < _SETTLED, terms.h[self.validation]
        value = np.mean(terms.loss[self.validation] + _ENTROPY * (entr(chance) + entr(1 - chance)))
        if self.class_prior is not None:
            value += _PRIOR * (terms.h.mean() - self.class_prior) ** 2
        self.latest = value, Run(list(history.stages), history.iteration, bool(settled), terms.loss)
        return self.latest
