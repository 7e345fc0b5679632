"""A method's entry in the registry: its description, what it needs, and how to build it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pucore._core.arrays import Seed
from pucore._core.errors import check_choice
from pucore.methods.user_estimator import UserEstimatorWrapper


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@dataclass(frozen=True, kw_only=True)
class Method:
    """What a method is, what it assumes, needs and offers, and how to build it.

    ``estimator`` is its class. For a user's own method, ``own`` holds an unfitted instance.
    """

    name: str
    title: str
    description: str
    assumption: str = ""
    fails_when: str = ""
    source: str
    estimator: Any
    needs_prior: bool = False
    trees: bool = False
    own: Any = None

    def accepts(self, setting: str) -> bool:
        return setting in _parameters(self.estimator)

    @property
    def network(self) -> bool:
        """Whether it is a built-in method that trains a network by default."""
        return self.own is None and bool(getattr(self.estimator, "hidden", ()))

    @property
    def slow(self) -> bool:
        """Whether a fit may be too slow to repeat each time that a slider moves."""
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
        return "negatives" in _parameters(self.estimator.fit)

    @property
    def takes_review(self) -> bool:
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
            return UserEstimatorWrapper(estimator=self.own, knowledge=settings, **common)
        return self.estimator(**settings, **common)
