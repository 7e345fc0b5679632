"""What a review measures on a user's table: the count, the bias, the chances and the methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.tracing import dense
from pucore._core.wording import quoted
from pucore.experiments.comparison.outcomes import REVIEWED, Outcome
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.sample import Sample
from pucore.experiments.search import ScreeningProgress, Search
from pucore.experiments.trial import Scores, run_trial
from pucore.methods.base import FitWarning
from pucore.metrics.estimate import Estimate, Interval
from pucore.review.bias import MeasuredBias, find_contrasts
from pucore.review.count import hidden_count
from pucore.review.groups import GroupShare, shares_labeled
from pucore.review.scores import review_scores
from pucore.tables.encoding import Term

_MOSTLY_FOUND = 0.25  # the most that may be left, as a share of those found


@dataclass(frozen=True, eq=False)
class Measured:
    """``count`` and ``bias`` need random verdicts; ``scores`` need a fit of ``lbe-review``.

    Attributes
    ----------
    scores, class_prior, warnings : from all the verdicts, and from trees that did not see a row's
        label.
    by_method : each method's held-out scores against the verdicts.
    contrasts : each term, and by how many standard errors it is higher among the missed than
        among the labeled; the largest first. The first ``n_telling`` are beyond chance.
    progress : where a screening stands. Once it has found most positives, ``missed`` holds the
        terms in which its finds differ from the labeled rows, as ``contrasts`` does.
    """

    count: Interval | None
    by_method: dict[str, dict[str, Estimate]]
    scores: Scores | None = None
    class_prior: float | None = None
    warnings: tuple[FitWarning, ...] = ()
    bias: MeasuredBias | None = None
    contrasts: tuple[tuple[Term, float], ...] = ()
    n_telling: int = 0
    progress: ScreeningProgress | None = None
    missed: tuple[tuple[Term, float], ...] = ()


def measure(
    problem: Problem, sample: Sample, terms: Sequence[Term], outcomes: Sequence[Outcome]
) -> Measured:
    review, seed = problem.review, problem.settings.seed
    count = hidden_count(review)
    by_method = {o.name: review_scores(review, o.scores.chance, seed) for o in outcomes if o.scores}
    fitted = Measured(count, by_method)
    if review.turns:
        search = Search.of(problem.features, sample.s, seed)
        search.learn(review)
        fitted = replace(fitted, progress=(progress := search.described(review)))
        if progress.left.estimate <= _MOSTLY_FOUND * progress.found:
            plain = dense(sample.X[:, : sum(term.kind != "word" for term in terms)])
            fitted = replace(
                fitted, missed=tuple((terms[j], z) for j, z in find_contrasts(plain, review))
            )
    if problem.too_few_labels or (fit := run_trial(REVIEWED, sample)).error:
        return fitted
    scores = fit.training_scores(sample.X)
    warnings = tuple(w for w in fit.warnings if not (review.turns and w.code == "no-review"))
    fitted = replace(fitted, scores=scores, class_prior=fit.class_prior, warnings=warnings)
    if (bias := fit.model.bias_) is None:
        return fitted
    contrasts = sorted(zip(terms, bias.contrasts, strict=False), key=lambda pair: -abs(pair[1]))
    return replace(fitted, bias=bias, contrasts=tuple(contrasts), n_telling=len(bias.telling))


def group_columns(problem: Problem, measured: Measured) -> list[str]:
    """The columns that can group the rows, those that tell the missed from the labeled first."""
    unused = [column.name for column in problem.columns if column.role == "ignore"]
    telling = [term.column for term, _ in measured.contrasts]
    texts = {column.name for column in problem.columns if column.role == "text"}
    names = dict.fromkeys([*telling, *problem.features, *unused])
    return [n for n in names if n not in texts and not problem.table.describes_picture(n)]


def group_column(problem: Problem, name: str) -> str:
    """The column that ``name`` means, if it may group the rows."""
    column = problem.table.column(name)
    if column not in {known.name for known in problem.columns}:
        raise InputError(
            f"{quoted(column)} holds the labels or the truth. Group by another column."
        )
    return column


def groups(problem: Problem, name: str) -> list[GroupShare]:
    """The share of the positives that is labeled, in each group of a column."""
    column = group_column(problem, name)
    values = problem.table.frame[column]
    if any(known.name == column and known.role == "category" for known in problem.columns):
        values = values.astype(TEXT).str.removesuffix(".0")  # codes, which have no order
    return shares_labeled(problem.review, values)
