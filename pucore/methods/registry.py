"""Every method by name. Menus, help texts, the reference and the contract tests follow from it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from pucore.arrays import Seed
from pucore.errors import check_choice
from pucore.methods.base import PropensityClassifier, PUClassifier
from pucore.methods.naive import NaiveClassifier


@dataclass(frozen=True, kw_only=True)
class Method:
    """What a method is, what it assumes, needs and offers, and how to build it."""

    name: str
    title: str
    description: str
    assumption: str
    fails_when: str
    source: str
    estimator: type[PUClassifier]
    settings: Mapping[str, Any] = field(default_factory=dict)
    needs_prior: bool = False
    network: bool = False

    @property
    def estimates_propensity(self) -> bool:
        """Whether it offers ``predict_propensity`` and ``predict_hidden``."""
        return issubclass(self.estimator, PropensityClassifier)

    @property
    def takes_case_control(self) -> bool:
        """Whether it has a form for unlabeled rows that are a separate background sample."""
        return "case_control" in inspect.signature(self.estimator).parameters

    @property
    def takes_negatives(self) -> bool:
        """Whether ``fit`` accepts labeled negatives."""
        return "negatives" in inspect.signature(self.estimator.fit).parameters


_METHODS = [
    Method(
        name="naive",
        title="Naive",
        description="Logistic regression that treats every unlabeled row as negative.",
        assumption="There are no hidden positives.",
        fails_when="Many positives are unlabeled: it learns who gets a label, not who is positive.",
        source="The usual point of comparison.",
        estimator=NaiveClassifier,
    ),
]

METHODS: Mapping[str, Method] = MappingProxyType({method.name: method for method in _METHODS})


def make_method(
    name: str, *, class_prior: float | None = None, random_state: Seed = None, **settings: Any
) -> Any:
    """Build the unfitted estimator of that name; other keywords go to its constructor.

    A method that needs the class prior and is given none estimates it.
    """
    method = METHODS[check_choice("method", name, METHODS)]
    for setting in settings:
        check_choice(f"{name} setting", setting, inspect.signature(method.estimator).parameters)
    common = {"class_prior": class_prior, "random_state": random_state}
    return method.estimator(**{**method.settings, **settings, **common})
