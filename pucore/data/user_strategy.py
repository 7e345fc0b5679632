"""A labeling strategy of the user's own: a function of X and y that gives each row a weight.

Only :func:`resolve_strategy` loads one. A plain string, as from a result file, never does.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.user_code import load_named

_LEAST = 1e-30  # a weight of 0 still needs a logarithm


class UserStrategy(str):
    """The strategy's name, which carries its function to other threads and workers."""

    function: Callable[[Array, Array], Any]

    def log_weight(self, X: Array, y: Array) -> Array:
        """Each row's log-weight at κ = 1, scaled so that the largest among the positives is 0."""
        try:
            weight = np.asarray(self.function(X.copy(), y.copy()), dtype=float)
        except Exception as error:
            raise InputError(f"{self} failed ({type(error).__name__}: {error}).") from error
        proper = weight.shape == y.shape and np.all((weight >= 0) & np.isfinite(weight))
        if not (proper and weight[y == 1].any()):
            raise InputError(
                f"{self} must return one finite weight of 0 or more for each of the {len(y):,} "
                "rows, and not 0 for every positive."
            )
        return np.log(np.clip(weight / weight[y == 1].max(), _LEAST, 1))


def resolve_strategy(given: Any) -> str:
    """A built-in name unchanged; or a function, or "module:function", as an ``UserStrategy``.

    This may import code, so never pass it a visitor's input.
    """
    if isinstance(given, UserStrategy) or not (callable(given) or ":" in str(given)):
        return given
    if callable(given):
        function, text = given, f"{given.__module__}:{getattr(given, '__name__', 'strategy')}"
    else:
        function = load_named(text := given, "strategy as module:function, like mine:my_strategy")
    if not callable(function):
        raise InputError(f"{text} is not a function. Name one that takes X and y.")
    (name := UserStrategy(text)).function = function
    return name


def check_distinct_names(strategies: Iterable[object]) -> None:
    """Results know a strategy only by its name, so two functions must not share one."""
    functions: dict[object, object] = {}
    for name in strategies:
        function = getattr(name, "function", None)
        if functions.setdefault(name, function) != function:
            raise InputError(f"Two strategies are called {name}. Define each under its own name.")
