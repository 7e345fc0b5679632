"""What is known besides the labels, and which of it each method is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pucore._core.arrays import Array
from pucore.methods.registry_entry import Method
from pucore.review.view import Review


class MethodArguments(NamedTuple):
    """Keywords for a method's constructor, and for its ``fit``.

    A method with no case-control form gets the two samples pooled into one. ``pooled`` is then the
    share of its rows that is labeled, and is otherwise None.
    """

    settings: dict[str, Any]
    fit_arguments: dict[str, Any]
    pooled: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Knowledge:
    """All that a method may know of its training rows, besides their features and labels.

    Attributes
    ----------
    class_prior : P(y=1) as a user gave it. Every method is told, and one with no use for it warns.
    true_prior : P(y=1) as a simulation knows it. As in the papers, only the methods that cannot
        do without a prior are told; with ``prior_for_all``, each that can use one.
    case_control : the unlabeled rows are a separate sample of the whole population.
    negatives : marks the rows known to be negative.
    propensity_columns : the positions of the only columns that can affect labeling.
    review : verdicts on some of the unlabeled rows.
    groups : a number for each row, the same for rows that belong together.
    """

    class_prior: float | None = None
    true_prior: float | None = None
    prior_for_all: bool = False
    case_control: bool = False
    negatives: Array | None = None
    propensity_columns: Sequence[int] = ()
    review: Review | None = None
    groups: Array | None = None

    def arguments_for(self, method: Method, s: Array) -> MethodArguments:
        """The arguments that give ``method`` as much of this knowledge as it can use."""
        prior, pooled = self.class_prior, None
        if prior is None and (method.needs_prior or (self.prior_for_all and method.uses_prior)):
            prior = self.true_prior
        settings: dict[str, Any] = {}
        if self.case_control and method.takes_case_control:
            settings["case_control"] = True
        elif self.case_control:
            pooled = float(s.mean())
            prior = None if prior is None else pooled + (1 - pooled) * prior
        if self.propensity_columns and method.accepts("propensity_columns"):
            settings["propensity_columns"] = self.propensity_columns
        fit_arguments: dict[str, Any] = {}
        if method.takes_negatives:
            fit_arguments["negatives"] = self.negatives
        if method.takes_review and self.review is not None and self.review.checked.any():
            fit_arguments["review"] = self.review
        if method.takes_groups and self.groups is not None:
            fit_arguments["groups"] = self.groups
        return MethodArguments({**settings, "class_prior": prior}, fit_arguments, pooled)
