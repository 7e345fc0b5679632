"""What a sweep consists of, and the single fits that it breaks into."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from pucore._core.errors import InputError, check_choice, check_count, check_number
from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.data.user_strategy import UserStrategy, check_distinct_names, resolve_strategy
from pucore.experiments.oracle import ORACLE
from pucore.methods.lookup import format_method, known_method, resolve_method, split_settings
from pucore.methods.registry import METHODS

SWEPT_STRATEGIES = tuple(name for name in STRATEGIES if name != "drawn")


class FitKey(NamedTuple):
    """One method on one labeled sample.

    Shapes have no folds, and tables have their own separation and prior: those keep the default.
    """

    dataset: str
    strategy: str
    kappa: float
    pi: float
    seed: int
    fold: int
    method: str
    separation: float = PAPER_SEPARATION
    true_prior: float = 0.5
    review: int = 0


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The settings that every fit of a sweep shares.

    Parameters
    ----------
    n, variance : the size and the noise of a shape's training sample.
    folds : a table is cross-validated over this many stratified folds for each seed.
    estimate_prior : methods that need the class prior estimate it, and are not told it.
    negatives : the share of the negatives that get a label, for the methods that take them.
    replace : draw the labels with replacement.
    case_control : the labeled rows are a separate sample, and every row is also an unlabeled one.
    """

    n: int = 1000
    variance: float = 1.0
    folds: int = 5
    estimate_prior: bool = False
    negatives: float = 0.0
    replace: bool = False
    case_control: bool = False

    def __post_init__(self) -> None:
        check_count("n", self.n, 10)
        check_number("variance", self.variance, 0, ends="(]")
        check_count("folds", self.folds, 2)
        check_number("negatives", self.negatives, 0, 1)


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """A grid of settings, run with the seeds 0 to ``seeds`` − 1.

    A data set is a shape or a benchmark table. A method is a name from the registry, "oracle"
    for the supervised ceiling, a name with settings, such as "nnpu(gamma=0.001)", or your own
    estimator: an object, a class or "module:Class". A strategy may be your own too, as a function
    or "module:function": it takes X and y, and returns a weight for each row, which is raised to κ.
    ``separations`` and ``class_priors`` apply to shapes only. ``reviews`` are numbers of unlabeled
    rows whose true class is given to the methods that take a review.

    Examples
    --------
    >>> pucore.Sweep(kappas=(0, 10), pis=(0.6,), seeds=3, methods=("nnpu", "pwe")).size
    12
    """

    datasets: tuple[str, ...] = ("gaussians",)
    strategies: tuple[Any, ...] = ("sideways",)
    kappas: tuple[float, ...] = (0.0, 1.0, 3.0, 10.0)
    pis: tuple[float, ...] = (0.2, 0.5, 0.8)
    seeds: int = 5
    methods: tuple[Any, ...] = ("naive", "elkan-noto", "nnpu", "pwe", "lbe-lf", ORACLE)
    separations: tuple[float, ...] = (PAPER_SEPARATION,)
    class_priors: tuple[float, ...] = (0.5,)
    reviews: tuple[int, ...] = (0,)
    protocol: Protocol = Protocol()

    def __post_init__(self) -> None:
        checks: dict[str, Callable[[Any], object]] = {
            "datasets": str,
            "strategies": _checked_strategy,
            "kappas": lambda kappa: check_number("kappa", kappa, 0),
            "pis": lambda pi: check_number("pi", pi, 0, 1, ends="[)"),
            "methods": spell_method,
            "separations": lambda distance: check_number("separation", distance, 0),
            "class_priors": lambda prior: check_number("class_prior", prior, 0, 1, ends="()"),
            "reviews": lambda rows: check_count("The size of a review", rows, 0),
        }
        for axis, check in checks.items():
            given = getattr(self, axis)
            single = isinstance(given, str) or not isinstance(given, Iterable)
            checked = list(map(check, [given] if single else given))
            object.__setattr__(self, axis, tuple(dict.fromkeys(checked)))
            if axis == "strategies":
                check_distinct_names(checked)
            if not getattr(self, axis):
                raise InputError(f"A sweep needs at least one value for {axis}. Add one.")
        check_count("seeds", self.seeds)

    @property
    def size(self) -> int:
        """The number of fits."""
        return sum(map(self.samples, self.datasets)) * len(self.methods)

    def samples(self, dataset: str) -> int:
        """How many samples of a data set each method is fitted to."""
        return math.prod(map(len, self._axes(dataset).values())) // len(self.methods)

    def fits(self) -> Iterator[FitKey]:
        """Every fit, with those that share a labeled sample next to each other."""
        for dataset in self.datasets:
            axes = self._axes(dataset)
            for values in product(*axes.values()):
                yield FitKey(dataset, **dict(zip(axes, values, strict=True)))

    def _axes(self, dataset: str) -> dict[str, Sequence[Any]]:
        shape = {"separation": self.separations, "true_prior": self.class_priors}
        folds = 1 if dataset in SHAPES else self.protocol.folds
        return {
            **(shape if dataset in SHAPES else {}),
            **{"strategy": self.strategies, "kappa": self.kappas, "pi": self.pis},
            **{"seed": range(self.seeds), "fold": range(folds)},
            **{"review": self.reviews, "method": self.methods},
        }


def _checked_strategy(given: object) -> str:
    name = resolve_strategy(given)
    if isinstance(name, UserStrategy):
        return name
    return check_choice("strategy", name, SWEPT_STRATEGIES)


def parse_method(text: str) -> tuple[str, dict[str, Any]]:
    """Split a method into its name and settings. A user's own method is left whole."""
    if known_method(text):
        return text, {}
    name, settings = split_settings(text)
    return check_choice("method", name, [*METHODS, ORACLE]), settings


def spell_method(given: object) -> str:
    """The method in one spelling, so that a resumed sweep recognises it."""
    name, settings = parse_method(resolve_method(given))
    if not settings:
        return name
    if name == ORACLE or "random_state" in settings:
        raise InputError(f"Cannot run {given!r}: oracle takes no settings, and seeds are swept.")
    METHODS[name].build(**settings)
    return format_method(name, settings)
