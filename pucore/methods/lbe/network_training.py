"""Builds the two networks of LBE-MLP, and trains and chooses its default form. This loads torch."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import entr, expit, logit
from torch import nn

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count, check_number
from pucore._core.folds import held_out_masks
from pucore._core.interrupt import checkpoint
from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import (
    BaseNetworkLBE,
    Orientation,
    Stage,
    recording_stride,
    verdicts_of,
)
from pucore.methods.lbe.dense_clusters import (
    FEW_COLUMNS,
    cluster_classes,
    find_clusters,
    informative_columns,
    mostly_unlabeled,
)
from pucore.methods.lbe.fit_warnings import WARNING_MESSAGES
from pucore.methods.lbe.likelihood import RowTerms, row_terms, verdict_loss
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.training.descent import check_widths
from pucore.methods.training.networks import (
    BLOCK_CELLS,
    NetworkTrainer,
    chosen_columns,
    copy_module,
    make_mlp,
)
from pucore.methods.training.scorers import LinearScorer, score_columns
from pucore.review.view import Review

_WHOLE_BATCH, _LARGE_BATCH = 2048, 1024
_STEPS = 10  # the fewest Adam steps in an iteration
_ENTROPY = 0.1  # the weight of h's entropy, which moves the boundary to where rows are few
_ANCHOR = 0.3  # the weight that keeps a corrected h near the linear one where labels say nothing
_PRIOR = 10.0  # the weight of (mean h − α)²
_OVERFIT = 0.02  # training ends once the held-out objective is this far above its best
# Networks from scratch must beat the linear fit by this much log-likelihood for each labeled row,
# since their h can also gain by wrongly taking on the shape of the labeling.
_CLEAR_GAIN, _DECISIVE_GAIN = 0.08, 0.35
_SETTLED = 0.01  # a run has converged if its last iteration gained less log-likelihood
_VERDICTS_LEAD = 6.0  # nats by which the verdicts must prefer one candidate to decide alone

_BY_CLUSTERS = Orientation(
    "gap",
    "It assumes that a dense cluster has one class: h follows the edges of those with labels.",
)
_BY_CONSTANT_START = Orientation(
    "start", "h is the network that was trained first, while η was held constant."
)
_UNLABELED_CLUSTERS = FitWarning(
    "bare-clusters",
    "Most clusters hold next to no labels. They may be negative, or kinds of positive that are "
    "hardly ever labeled. Checking a few rows of each would settle it.",
)


class NetworkPair:
    """The networks of h and η while they are trained on ``Z``, and the ``stages`` of their fit.

    Each network's output is added to its row of linear ``offsets``. η's network starts with an
    output of zero, and so does h's if offsets are given.
    """

    def __init__(
        self,
        settings: BaseNetworkLBE,
        Z: Matrix,
        eta_columns: Array | None,
        rng: np.random.Generator,
        decay: float,
        offsets: Array | None = None,
    ) -> None:
        max_iter = check_count("max_iter", settings.max_iter)
        decay, hidden = check_number("weight_decay", decay, 0), check_widths(settings.hidden)

        def trainer(name: str, columns: Array | None, offset: Array, zero: bool) -> NetworkTrainer:
            sample, module = chosen_columns(Z[:2], columns), getattr(settings, name)
            if module is None or (columns is not None and not len(columns)):
                network: nn.Module = make_mlp(sample.shape[1], hidden, rng, nn.Tanh)
            else:
                network = copy_module(module, sample, name)
            layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
            if zero and layers:  # the output layer only: an all-zero network has no gradient
                for weight in layers[-1].parameters():
                    nn.init.zeros_(weight)
            return NetworkTrainer(network, decay, settings.device, columns, offset)

        h_offset, eta_offset = np.zeros((2, Z.shape[1] + 1)) if offsets is None else offsets.copy()
        self.h = trainer("h_module", None, h_offset, zero=offsets is not None)
        self.eta = trainer("eta_module", eta_columns, eta_offset, zero=True)
        self.Z, self.rng, self.batch_size = Z, rng, settings.batch_size
        self.stride = recording_stride(self.h.size + self.eta.size, max_iter)
        self.stages: list[Stage] = []
        self.n_iter = -1

    def iteration(self, rows: Array, steps: int = _STEPS) -> Iterator[Array]:
        """The batches of one iteration: whole passes over ``rows``, and at least ``steps``."""
        size = self.batch_size
        if size is None:
            size = len(rows) if len(rows) <= _WHOLE_BATCH else _LARGE_BATCH
            size = min(size, max(32, BLOCK_CELLS // self.Z.shape[1]))
        count = max(1, len(rows) // check_count("batch_size", size, 2))
        for _ in range(math.ceil(steps / count)):
            for batch in np.array_split(self.rng.permutation(rows) if count > 1 else rows, count):
                checkpoint()
                yield batch

    def record(self, s: Array) -> RowTerms:
        """Add the networks as a stage, and return each row's likelihood terms."""
        terms = row_terms(self.h.evaluate(self.Z), self.eta.evaluate(self.Z), s)
        if self.stages and self.n_iter % self.stride:  # large networks keep only every few
            self.stages.pop()
        self.stages.append(Stage(self.h.snapshot(), self.eta.snapshot(), -terms.loss.mean()))
        self.n_iter += 1
        return terms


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


@dataclass(eq=False)
class Candidates:
    """Trains the candidate networks on the likelihood and h's entropy, with early stopping."""

    settings: BaseNetworkLBE
    Z: Matrix
    s: Array
    eta_columns: Array | None
    rng: np.random.Generator
    review: Review | None

    def __post_init__(self) -> None:
        s = self.s
        self.verdicts = verdicts_of(self.review)
        self.holds_out = min(s.sum(), len(s) - s.sum()) >= 25
        self.rows = self.validation = np.arange(len(s))
        if self.holds_out:
            held_out = held_out_masks(s, 5, self.rng)[0]
            if self.verdicts is not None:
                held_out &= np.isnan(self.verdicts)
            self.rows, self.validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def train_best(self) -> tuple[Run, Orientation, list[FitWarning]]:
        """Train from scratch or correct the linear fit. Return the run, orientation, warnings."""
        Z, s, rng, own = self.Z, self.s, self.rng, self.settings.has_own_modules
        columns = None if own and Z.shape[1] > FEW_COLUMNS else informative_columns(Z, s, rng)
        cluster = np.zeros(len(s), int) if columns is None else find_clusters(Z[:, columns], rng)
        classes = cluster_classes(cluster, s, self.verdicts)
        known = ~np.isnan(classes)
        orientation = _BY_CLUSTERS if known.any() else _BY_CONSTANT_START
        if self.verdicts is not None or self.eta_columns is not None:
            orientation = Orientation.by("columns" if self.verdicts is None else "review")
        if own:
            return self.from_scratch(classes), orientation, []

        line, h, eta = self.linear_fit(np.arange(len(s)))
        line_error = np.mean((h(Z) > 0)[known] != classes[known]) if known.any() else 0.0
        may_be_curved = line_error > 0.03 if known.any() else self.holds_out
        run, found = self.on_columns(columns, classes) if may_be_curved else None, []
        if run is None or not self._beats_line(run, columns is not None, line_error):
            run, orientation = self.from_line(h, eta), line.orientation_
            found = [warning for warning in line.warnings_ if warning.code in WARNING_MESSAGES]
        elif orientation is _BY_CONSTANT_START and self.settings.class_prior is None:
            found = [FitWarning("no-gap", WARNING_MESSAGES["no-gap"])]
        if self.verdicts is None and mostly_unlabeled(cluster, s):
            found.append(_UNLABELED_CLUSTERS)
        return run, orientation, found

    def _beats_line(self, fresh: Run, few_columns: bool, line_error: float) -> bool:
        """Whether ``fresh``, a run from scratch, beats a linear model fitted to the same rows.

        ``line_error`` is the share of the clustered rows that the linear model gets wrong. If that
        is large, the networks need only not be clearly worse.
        """
        Z, s, verdicts = self.Z, self.s, self.verdicts
        a, b = (factor(Z) for factor in self.linear_fit(self.rows)[1:])
        if verdicts is not None:
            last = fresh.stages[-1]
            lead = verdict_loss(a, b, verdicts) - verdict_loss(last.h(Z), last.eta(Z), verdicts)
            if abs(lead) > _VERDICTS_LEAD:
                return lead > 0
        # Each row's loss is capped, so that a few confident misses do not decide.
        gain = np.minimum(row_terms(a, b, s).loss, 3) - np.minimum(fresh.losses, 3)
        held_out, overall = gain[self.validation].mean() / s.mean(), gain.mean() / s.mean()
        # With few columns a network overfits little, so the training rows have a say too.
        needed = -_CLEAR_GAIN if line_error > 0.2 else _CLEAR_GAIN
        return bool((held_out + overall) / 2 > needed if few_columns else held_out > _DECISIVE_GAIN)

    def linear_fit(self, rows: Array) -> tuple[LBEClassifier, LinearScorer, LinearScorer]:
        """LBE-LF fitted to some rows, and its two factors."""
        line = LBEClassifier(
            propensity_columns=None if self.eta_columns is None else self.eta_columns.tolist(),
            class_prior=self.settings.class_prior,
            random_state=self.rng,
        ).fit(self.Z[rows], self.s[rows], self.review and self.review.among(rows))
        h = LinearScorer(np.append(line.coef_, line.intercept_))
        return line, h, LinearScorer(np.append(line.propensity_coef_, line.propensity_intercept_))

    def on_columns(self, columns: Array | None, classes: Array) -> Run:
        """Train from scratch on some columns only, since a network would fit the others' noise."""
        if columns is None or len(columns) == self.Z.shape[1]:
            return self.from_scratch(classes)
        narrow = copy(self)
        if self.eta_columns is not None:
            columns = np.union1d(columns, self.eta_columns)
            narrow.eta_columns = np.searchsorted(columns, self.eta_columns)
        narrow.Z = self.Z[:, columns]
        run = narrow.from_scratch(classes)

        def widened(stage: Stage) -> Stage:
            h, eta = (partial(score_columns, factor, columns) for factor in (stage.h, stage.eta))
            return Stage(h, eta, stage.log_likelihood)

        stages, tried = (list(map(widened, part)) for part in (run.stages, run.tried))
        return replace(run, stages=stages, tried=tried)

    def from_scratch(self, classes: Array) -> Run:
        """Train h under a constant η, then both. ``classes`` fixes the class of some rows."""
        self._start(decay=0.05, speed=2.0, offsets=None)
        h, offset = self.pair.h, self.pair.eta.offset
        assert offset is not None
        if self.settings.h_module is None:
            for weight in h.weights[:2]:  # nearly linear units find no gradient on XOR
                weight.data.mul_(2.5)
        prior = self.settings.class_prior or (1 + self.s.mean()) / 2
        offset[-1] = logit(min(self.s.mean() / prior, 0.99))
        warm_up, lowest = round(0.4 * self.settings.max_iter), np.inf
        self._record()
        for _ in range(warm_up):
            for batch in self.pair.iteration(self.rows):
                a = h.forward(self.Z[batch])
                terms = row_terms(a, np.full(len(a), offset[-1]), self.s[batch])
                q, weight = self._targets(terms, classes, batch)
                offset[-1] -= 0.5 * np.mean(q * (terms.eta - self.s[batch]))
                h.step((weight * (terms.h - q) + self._prior_gradient(terms)) / len(a), self.rate)
            lowest = min(lowest, value := self._record()[1].losses[self.validation].mean())
            if value > lowest + _OVERFIT:
                break
        return self._descend(self.settings.max_iter - warm_up, classes, None, _OVERFIT)

    def from_line(self, h: LinearScorer, eta: LinearScorer) -> Run:
        """Train corrections to linear factors, and keep them only while they help."""
        self._start(decay=1.0, speed=0.5, offsets=np.array([h.coef, eta.coef]))
        self._record()
        classes = np.full(len(self.s), np.nan)
        return self._descend(math.ceil(self.settings.max_iter / 3), classes, expit(h(self.Z)), 0.0)

    def _start(self, decay: float, speed: float, offsets: Array | None) -> None:
        """Make the networks. By default the weight decay shrinks as the rows grow in number."""
        given = self.settings
        decay = decay / len(self.rows) if given.weight_decay is None else given.weight_decay
        self.pair = NetworkPair(given, self.Z, self.eta_columns, self.rng, decay, offsets)
        rate = speed * min(0.05, self.pair.h.size**-0.5)
        rate = rate if given.learning_rate is None else given.learning_rate
        self.rate = check_number("learning_rate", rate, 0, ends="(]")

    def _descend(self, iterations: int, classes: Array, anchor: Array | None, slack: float) -> Run:
        """Return the latest iteration whose held-out objective is within ``slack`` of the best."""
        lowest, kept = self.latest
        for iteration in range(iterations):
            rate = self.rate * min(1, 2 * (1 - iteration / iterations))
            for batch in self.pair.iteration(self.rows):
                rows, s = self.Z[batch], self.s[batch]
                a = self.pair.h.forward(rows)
                terms = row_terms(a, self.pair.eta.forward(rows), s)
                q, weight = self._targets(terms, classes, batch)
                gradient = weight * (terms.h - q) - _ENTROPY * a * terms.h * (1 - terms.h)
                if anchor is not None:
                    gradient += _ANCHOR * (terms.h - anchor[batch])
                self.pair.h.step((gradient + self._prior_gradient(terms)) / len(a), rate)
                self.pair.eta.step(q * (terms.eta - s) / len(a), rate / 2)
            value, run = self._record()
            lowest = min(lowest, value)
            if value <= lowest + slack:
                kept = run
            elif run.n_iter - kept.n_iter >= 4:
                break
        # If a later iteration was discarded, the fit had stopped improving, so it has converged.
        if kept is not run:
            kept = replace(kept, n_iter=max(kept.n_iter, 1), converged=True)
        return replace(kept, tried=run.stages, from_line=anchor is not None)

    def _targets(self, terms: RowTerms, classes: Array, batch: Array) -> tuple[Array, Array]:
        """Each row's chance of being positive, and its weight in h's loss.

        The chance is the row's verdict, else its cluster's class, else the E-step's. Together the
        verdicts weigh at least a tenth of the rows, or a network would overlook them.
        """
        q = np.where(np.isnan(classes[batch]), terms.q, classes[batch])
        if self.verdicts is None:
            return q, np.ones(len(q))
        checked = ~np.isnan(self.verdicts)
        weight = np.where(checked[batch], max(1, 0.1 / checked.mean()), 1)
        return np.where(checked[batch], self.verdicts[batch], q), weight

    def _prior_gradient(self, terms: RowTerms) -> Array | float:
        if self.settings.class_prior is None:
            return 0.0
        return 2 * _PRIOR * (terms.h.mean() - self.settings.class_prior) * terms.h * (1 - terms.h)

    def _record(self) -> tuple[float, Run]:
        """Add the networks to the history; return their held-out objective and the run so far."""
        stages = self.pair.stages
        before = stages[-1].log_likelihood if stages else -np.inf
        terms = self.pair.record(self.s)
        settled, chance = -terms.loss.mean() - before < _SETTLED, terms.h[self.validation]
        value = np.mean(terms.loss[self.validation] + _ENTROPY * (entr(chance) + entr(1 - chance)))
        if self.settings.class_prior is not None:
            value += _PRIOR * (terms.h.mean() - self.settings.class_prior) ** 2
        self.latest = value, Run(list(stages), self.pair.n_iter, bool(settled), terms.loss)
        return self.latest
