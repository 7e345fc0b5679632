"""What is recorded of a method, ours or a user's own."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pucore._core.arrays import Seed
from pucore._core.errors import check_choice
from pucore.methods.own import OwnClassifier


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@dataclass(frozen=True, kw_only=True)
class Method:
    """What a method is, what it assumes, needs and offers, and how to build it.

    ``own`` is the unfitted estimator, if it is a user's.
    """

    name: str
    title: str
    description: str
    assumption: str
    fails_when: str
    source: str
    estimator: Any
    settings: Mapping[str, Any] = field(default_factory=dict)
    needs_prior: bool = False
    network: bool = False
    trees: bool = False
    own: Any = None

    def accepts(self, setting: str) -> bool:
        return setting in _parameters(self.estimator)

    @property
    def slow(self) -> bool:
        """Whether a fit may take longer than a slider can wait."""
        return self.network or self.trees or self.own is not None

    @property
    def uses_prior(self) -> bool:
        return self.accepts("class_prior") and getattr(self.estimator, "_uses_prior", True)

    @property
    def estimates_propensity(self) -> bool:
        """Whether it offers ``predict_propensity`` and ``predict_hidden``."""
        return hasattr(self.estimator, "predict_propensity")

    @property
    def takes_case_control(self) -> bool:
        """Whether it has a form for unlabeled rows that are a separate background sample."""
        return self.accepts("case_control")

    @property
    def takes_negatives(self) -> bool:
        """Whether ``fit`` accepts labeled negatives."""
        return "negatives" in _parameters(self.estimator.fit)

    @property
    def takes_review(self) -> bool:
        """Whether ``fit`` accepts the verdicts of a review."""
        return "review" in _parameters(self.estimator.fit)

    @property
    def takes_groups(self) -> bool:
        """Whether ``fit`` can be told which rows belong together."""
        return "groups" in _parameters(self.estimator.fit)

    def build(
        self, *, class_prior: float | None = None, random_state: Seed = None, **settings: Any
    ) -> Any:
        """The unfitted estimator."""
        for setting in settings:
            check_choice(f"{self.name} setting", setting, _parameters(self.estimator))
        common: dict[str, Any] = {"class_prior": class_prior, "random_state": random_state}
        if self.own is not None:
            return OwnClassifier(estimator=self.own, knowledge=settings, **common)
        return self.estimator(**{**self.settings, **settings, **common})
