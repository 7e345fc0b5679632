"""What a review measures on a user's table: the count, the bias, the chances and the methods."""

from collections.abc import Sequence
from dataclasses import dataclass

from pucore.comparison.cross_validation import REVIEWED, Outcome
from pucore.experiments.sample import Sample
from pucore.experiments.trial import Scores, run_trial
from pucore.methods.base import FitWarning
from pucore.metrics.estimate import Estimate, Interval
from pucore.metrics.significance import BiasCheck
from pucore.preparation.problem import Problem
from pucore.review.count import hidden_count
from pucore.review.scores import review_scores
from pucore.screening.driver import Screener, ScreeningProgress


@dataclass(frozen=True, eq=False)
class ReviewResults:
    """``count`` and ``bias`` need random verdicts; ``scores`` need a fit of ``lbe-review``.

    Attributes
    ----------
    scores, class_prior, warnings : from all the verdicts, and from trees that did not see a row's
        label.
    by_method : each method's held-out scores against the verdicts.
    progress : where a screening stands.
    """

    count: Interval | None
    by_method: dict[str, dict[str, Estimate]]
    progress: ScreeningProgress | None
    scores: Scores | None = None
    class_prior: float | None = None
    warnings: tuple[FitWarning, ...] = ()
    bias: BiasCheck | None = None

    @property
    def biased(self) -> bool:
        return bool(self.bias and self.bias.biased)


def review_results_of(
    problem: Problem, sample: Sample, outcomes: Sequence[Outcome]
) -> ReviewResults:
    review, seed = problem.review, problem.settings.seed
    count = hidden_count(review)
    by_method = {o.name: review_scores(review, o.scores.chance, seed) for o in outcomes if o.scores}
    progress = None
    if review.screened:
        screener = Screener.of(problem.features, sample.s, seed)
        screener.learn(review)
        progress = screener.full_progress(review)
    if problem.too_few_labels or (fit := run_trial(REVIEWED, sample)).error:
        return ReviewResults(count, by_method, progress)
    scores, bias = fit.training_scores(sample.X), fit.model.bias_
    warnings = tuple(w for w in fit.warnings if not (review.screened and w.code == "no-review"))
    return ReviewResults(count, by_method, progress, scores, fit.class_prior, warnings, bias)
