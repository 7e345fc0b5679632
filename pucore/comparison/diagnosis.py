"""What the labels themselves reveal: whether they are biased, and which columns drive what."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix, make_rng
from pucore._core.folds import held_out_masks
from pucore._core.interrupt import checkpoint
from pucore.comparison.contrasts import Contrasts
from pucore.experiments.sample import Sample
from pucore.experiments.trial import describe_failure, fit_method, method_title, run_trial
from pucore.methods.lbe.bias import check_labeling_bias
from pucore.methods.lbe.effects import bootstrap_effects
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import BiasCheck
from pucore.preparation.problem import Problem
from pucore.preparation.samples import table_sample
from pucore.tables.encoding import Term

# Doubts about how many rows are positive, which say nothing against a ranking or a direction.
COUNT_DOUBTS = frozenset(
    {"no-gap", "label-cliff", "eta-near-one", "collapsed", "case-control", "prior-unused"}
)
_SMALLEST_EFFECT = 0.1  # log-odds per standard deviation; a smaller effect is never called clear
_WORDS = 6
_RESAMPLES = (100, 39)  # for small and large tables; 39 is the fewest for a 95% interval
_SMALL_CELLS = 30_000
_CURVE_ROWS = (3_000, 12_000)
_CURVE_LABELS = 200
CURVE_PRIORS = 4


@dataclass(frozen=True)
class Effect:
    """A source column's effect: that of its strongest term, in log-odds per standard deviation.

    A word's is that of its being in a text.
    """

    term: Term
    interval: Interval

    @property
    def clear(self) -> bool:
        excludes_zero = self.interval.low > 0 or self.interval.high < 0
        return excludes_zero and abs(self.interval.estimate) >= _SMALLEST_EFFECT


@dataclass(frozen=True)
class Diagnosis:
    """The bias test, and LBE-LF's view of the whole table with the strongest effects first.

    ``on_labeling`` is empty where the fit took labeling to be uniform. ``notes`` say how the fit
    told the class from the labeling, what to doubt in it, and what could not be computed.
    """

    bias: BiasCheck | None = None
    on_class: tuple[Effect, ...] = ()
    on_labeling: tuple[Effect, ...] = ()
    notes: tuple[str, ...] = ()

    def unless_refuted(self, contrasts: Contrasts) -> "Diagnosis":
        """Without the effects that true classes or verdicts contradict."""
        positive, on_labeling = contrasts.positive, self.on_labeling
        on_class = (e for e in self.on_class if not positive.refutes(e.term, e.interval.estimate))
        if missed := contrasts.missed:  # what makes a label likelier is rarer among the missed
            on_labeling = tuple(
                e for e in on_labeling if not missed.refutes(e.term, -e.interval.estimate)
            )
        return replace(self, on_class=tuple(on_class), on_labeling=on_labeling)


@dataclass(frozen=True, eq=False)
class PriorCurves:
    """For each assumed prior, how many unlabeled rows each method calls positive."""

    priors: Array
    implied: Array
    called: dict[str, Array]


def diagnose(
    sample: Sample, terms: Sequence[Term], step: Callable[[str], None], bias: BiasCheck | None
) -> Diagnosis:
    """``bias`` is the test that a review has made, which is used in place of the labels' own."""
    seed, sample = sample.seed, _one_of_each_group(sample)
    failures = []
    try:
        named = sample.knowledge.propensity_columns or None
        bias = bias or check_labeling_bias(
            sample.X, sample.s, propensity_columns=named, random_state=seed
        )
    except Exception as error:
        failures.append(f"The test for bias failed. {describe_failure(error)}")
    step("Measuring the effect of each column")
    try:
        model = fit_method("lbe-lf", sample).model
        resamples = _RESAMPLES[sample.X.size > _SMALL_CELLS]
        effects = bootstrap_effects(
            model, sample.X, sample.s, n_resamples=resamples, random_state=seed
        )
    except Exception as error:
        failures.append(f"The columns' effects could not be measured. {describe_failure(error)}")
        return Diagnosis(bias, notes=tuple(failures))
    sizes = _step_sizes(model.scaler_(sample.X), terms)
    on_class = _by_column(terms, effects.posterior, sizes)
    on_labeling = () if model.uniform_ else _by_column(terms, effects.propensity, sizes)
    doubts = [warning.message for warning in model.warnings_ if warning.code not in COUNT_DOUBTS]
    notes = (model.orientation_.explanation, *failures, *doubts)
    return Diagnosis(bias, on_class, on_labeling, notes)


def _one_of_each_group(sample: Sample) -> Sample:
    """Tests and intervals need independent rows."""
    if (groups := sample.knowledge.groups) is None:
        return sample
    order = make_rng(sample.seed).permutation(len(sample.s))
    return sample.among(np.sort(order[np.unique(groups[order], return_index=True)[1]]))


def _step_sizes(Z: Matrix, terms: Sequence[Term]) -> Array:
    """In scaled units: a column's standard deviation, or a word's usual weight where it occurs."""
    if not sparse.issparse(Z):
        return np.ones(len(terms))
    total, squares, present = (np.ravel(M.sum(axis=0)) for M in (Z, Z.power(2), Z != 0))
    spread = np.sqrt(np.maximum(squares / Z.shape[0] - (total / Z.shape[0]) ** 2, 0))
    return np.where([term.kind == "word" for term in terms], total / np.maximum(present, 1), spread)


def _by_column(
    terms: Sequence[Term], intervals: Sequence[Interval], sizes: Array
) -> tuple[Effect, ...]:
    """Each column's strongest term, or several words for a column of text."""
    effects = [
        Effect(term, Interval(*(size * end for end in astuple(interval))))
        for term, interval, size in zip(terms, intervals, sizes.tolist(), strict=True)
    ]
    strongest, shown = [], Counter[str]()
    for effect in sorted(effects, key=lambda e: (not e.clear, -abs(e.interval.estimate))):
        shown[effect.term.column] += 1
        if shown[effect.term.column] <= (_WORDS if effect.term.kind == "word" else 1):
            strongest.append(effect)
    return tuple(strongest)


def prior_curves(
    problem: Problem, names: Sequence[str], typical_prior: float, step: Callable[[str], None]
) -> PriorCurves:
    """Refit with priors around ``typical_prior``, on each half of a sample, scoring the other."""
    s, settings = problem.marked.astype(np.int64), problem.settings
    floor = 0.0 if settings.case_control else s.mean()
    span = min(2 * max(typical_prior - floor, s.mean() / 2), 0.85 * (1 - floor))
    priors = floor + span * np.arange(1, CURVE_PRIORS + 1) / CURVE_PRIORS
    rng = np.random.default_rng(settings.seed)
    size = int(np.clip(_CURVE_LABELS / s.mean(), *_CURVE_ROWS))
    # Every k-th row of a shuffle sorted by s keeps the labeled share, on which priors depend.
    shuffled = rng.permutation(len(s))
    rows = shuffled[np.argsort(s[shuffled], kind="stable")][:: -(-len(s) // size)]
    unlabeled = ~problem.marked & ~problem.negatives
    halves = []
    groups = None if problem.groups is None else problem.groups[rows]
    for test in held_out_masks(s[rows], 2, rng, groups):
        halves.append(table_sample(problem, rows[~test], rows[test & unlabeled[rows]])[0])
    halves = halves[: 1 if len(rows) < len(s) / 4 else 2]  # of a large table, one sample will do
    called = {}
    for name in names if halves else ():
        step(f"Varying the prior: {method_title(name)}")
        shares = [_called_share(name, halves, p) for p in priors]
        called[name] = unlabeled.sum() * np.array(shares)
    return PriorCurves(priors, np.array([problem.implied_hidden(s, p) for p in priors]), called)


def _called_share(name: str, halves: list[Sample], prior: float) -> float:
    checkpoint()
    told = (replace(half, knowledge=replace(half.knowledge, class_prior=prior)) for half in halves)
    chances = [fit.held_out.chance for half in told if (fit := run_trial(name, half)).held_out]
    if len(chances) < len(halves):  # a prior that the method refuses leaves a gap in its curve
        return np.nan
    return float(np.mean(np.concatenate(chances) > 0.5))
