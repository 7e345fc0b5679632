"""What the labels themselves reveal: whether they are biased, and which columns drive what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pucore.arrays import Array
from pucore.data.encoding import Term
from pucore.evaluation.bias import BiasCheck, check_labeling_bias
from pucore.evaluation.comparison.fitting import describe_failure, fit_method, method_title
from pucore.evaluation.comparison.problem import Problem, Sample, training_sample
from pucore.evaluation.comparison.settings import Settings
from pucore.evaluation.effects import Interval, bootstrap_effects
from pucore.folds import held_out_masks
from pucore.interrupt import checkpoint

EFFECTS_METHOD = "lbe-lf"
_SMALLEST_EFFECT = 0.1  # log-odds per standard deviation; less is no driver, however certain
_RESAMPLES = (100, 39)  # for small and large tables; 39 is the fewest for a 95% interval
_SMALL_CELLS = 30_000
_CURVE_ROWS = (3_000, 12_000)
_CURVE_LABELS = 200
CURVE_PRIORS = 4


@dataclass(frozen=True)
class Effect:
    """A source column's effect: that of its strongest term, in log-odds per standard deviation."""

    term: Term
    interval: Interval

    @property
    def least(self) -> float:
        """The smallest size that the interval allows, by which effects are ranked."""
        return max(self.interval.low, -self.interval.high, 0.0)

    @property
    def clear(self) -> bool:
        return self.least > 0 and abs(self.interval.estimate) >= _SMALLEST_EFFECT


@dataclass(frozen=True)
class Diagnosis:
    """The bias test, and LBE-LF's view of the whole table with the strongest effects first.

    What could not be computed is left empty, and ``warnings`` says why.
    """

    bias: BiasCheck | None = None
    class_prior: Interval | None = None
    on_class: tuple[Effect, ...] = ()
    on_labeling: tuple[Effect, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class PriorCurves:
    """For each assumed prior, how many unlabeled rows each method calls positive."""

    priors: Array
    implied: Array
    called: dict[str, Array]


def diagnose(problem: Problem, sample: Sample, step: Callable[[str], None]) -> Diagnosis:
    seed, found = problem.settings.seed, Diagnosis()
    step("Testing for labeling bias")
    try:
        found = Diagnosis(check_labeling_bias(sample.X, sample.s, random_state=seed))
    except Exception as error:
        found = Diagnosis(warnings=(f"The test for bias failed. {describe_failure(error)}",))
    step("Measuring the effect of each column")
    try:
        fit = fit_method(EFFECTS_METHOD, sample, problem.settings)
        resamples = _RESAMPLES[sample.X.size > _SMALL_CELLS]
        effects = bootstrap_effects(
            fit.model, sample.X, sample.s, n_resamples=resamples, random_state=seed
        )
    except Exception as error:
        failure = f"The columns' effects could not be measured. {describe_failure(error)}"
        return replace(found, warnings=(*found.warnings, failure))
    return Diagnosis(
        found.bias,
        None if problem.settings.case_control else effects.class_prior,
        _by_column(sample.encoder.terms, effects.posterior),
        _by_column(sample.encoder.terms, effects.propensity),
        (*found.warnings, *map(str, fit.model.warnings_)),
    )


def _by_column(terms: Sequence[Term], intervals: Sequence[Interval]) -> tuple[Effect, ...]:
    effects = [Effect(term, interval) for term, interval in zip(terms, intervals, strict=True)]
    strongest: dict[str, Effect] = {}
    for effect in sorted(effects, key=lambda e: (-e.clear * e.least, -abs(e.interval.estimate))):
        strongest.setdefault(effect.term.column, effect)
    return tuple(strongest.values())


def implied_hidden(problem: Problem, s: Array, class_prior: float) -> float:
    """The number of hidden positives that a prior amounts to."""
    unlabeled = len(s) - s.sum()
    count = (
        class_prior * unlabeled if problem.settings.case_control else class_prior * len(s) - s.sum()
    )
    return float(np.clip(count, 0, unlabeled))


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
    for test in held_out_masks(s[rows], 2, rng):
        sample, _ = training_sample(problem, rows[~test], settings.seed)
        held_out = problem.features.iloc[rows[test & unlabeled[rows]]]
        halves.append((sample, sample.encoder(held_out)))
    called = {}
    for name in names if halves else ():
        step(f"Varying the prior: {method_title(name)}")
        shares = [_called_share(name, halves, replace(settings, class_prior=p)) for p in priors]
        called[name] = unlabeled.sum() * np.array(shares)
    return PriorCurves(priors, np.array([implied_hidden(problem, s, p) for p in priors]), called)


def _called_share(name: str, halves: list[tuple[Sample, Array]], settings: Settings) -> float:
    checkpoint()
    try:
        chances = [fit_method(name, sample, settings).scores(X).chance for sample, X in halves]
    except Exception:  # a prior that the method refuses leaves a gap in its curve
        return np.nan
    return float(np.mean(np.concatenate(chances) > 0.5))
