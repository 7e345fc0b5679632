"""The question that a comparison answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pucore._core.errors import InputError, check_choice, check_count, check_number
from pucore.data.strategies import STRATEGIES
from pucore.experiments.oracle import ORACLE
from pucore.methods.lookup import known_method, resolve_method
from pucore.methods.registry import METHODS

DEFAULT_METHODS = ("naive", "forest", "elkan-noto", "nnpu", "pwe", "lbe-lf")
TABLE_STRATEGIES = tuple(name for name in STRATEGIES if name != "drawn")


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings:
    """Which rows are labeled, what else is known, and what to run.

    Attributes
    ----------
    label, positive : the column, and its value or values that mark a positive.
    negative : its value or values that mark a known negative, for methods that use those.
    truth : a column of true classes, used only to score. Its blanks are not scored.
    truth_positive : its value for a positive; by default, the one that labeled rows have.
    true_eta : a column of true η, used only to score; by default, one named "eta".
    class_prior : P(y=1) if known; with ``case_control``, in the background sample.
    label_rate : the share of the positives that is labeled, if known. It implies a prior.
    case_control : the unlabeled rows are a separate sample of the whole population.
    simulate : a labeling strategy. ``label`` then holds every row's class, and labels are hidden.
    kappa, pi : the strength of that bias, and the share of positives left unlabeled.
    follow : the column that ``sideways`` and simulated negatives follow; by default, the second.
    negative_share : the share of negatives that the simulation labels too.
    propensity_columns : the only columns that can affect labeling, if known. For LBE and PWE.
    group : a column whose equal values mark rows that belong together, such as one person's.
    id : a column that names each row, so that a verdict follows its row through any correction.
    roles : "number", "category", "text", "id" or "ignore" by column name, in place of the guess.
    methods : our names, and estimators of your own: as objects, classes or "module:Class".
    all_rows : fit to every training row of a large table, and not to a random sample of them.
    """

    label: str
    positive: Any
    negative: Any = ()
    truth: str | None = None
    truth_positive: Any = None
    true_eta: str | None = None
    class_prior: float | None = None
    label_rate: float | None = None
    case_control: bool = False
    simulate: str | None = None
    kappa: float = 10.0
    pi: float = 0.6
    follow: str | None = None
    negative_share: float = 0.0
    propensity_columns: Sequence[str] = ()
    group: str | None = None
    id: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    methods: Sequence[Any] = DEFAULT_METHODS
    folds: int = 5
    seed: int = 0
    all_rows: bool = False

    def __post_init__(self) -> None:
        for name in ("positive", "negative", "methods", "propensity_columns"):
            value = getattr(self, name)
            many = value if isinstance(value, list | tuple) else [] if value is None else [value]
            text = resolve_method if name == "methods" else str
            object.__setattr__(self, name, tuple(dict.fromkeys(map(text, many))))
        for method in self.methods:
            if not known_method(method):
                check_choice("method", method, [*METHODS, ORACLE])
        if not self.positive:
            raise InputError("Choose the value of the label column that marks a positive.")
        if not set(self.methods) - {ORACLE}:
            raise InputError(f"Choose at least one method from: {', '.join(METHODS)}.")
        if ORACLE in self.methods and not (self.truth or self.simulate):
            raise InputError("oracle needs the true classes. Name their column, or leave it out.")
        check_count("seed", self.seed, 0)
        check_number("folds", check_count("folds", self.folds, 2), 2, 20)
        if self.class_prior is not None:
            check_number("The class prior", self.class_prior, 0, 1, ends="()")
        if self.label_rate is not None:
            check_number("The label rate", self.label_rate, 0, 1, ends="(]")
            if self.class_prior is not None:
                raise InputError("A label rate implies the class prior. Give only one of the two.")
            if self.case_control:
                raise InputError(
                    "A separate background sample has no label rate. Give its class prior instead."
                )
        if self.simulate is not None:
            self._check_simulation()
        elif self.negative_share:
            raise InputError("A share of labeled negatives needs a simulation. Choose a strategy.")

    def _check_simulation(self) -> None:
        check_choice("strategy", self.simulate, TABLE_STRATEGIES)
        check_number("kappa", self.kappa, 0)
        check_number("pi", self.pi, 0, 1, ends="[)")
        check_number("The share of labeled negatives", self.negative_share, 0, 1, ends="[)")
        if self.truth not in (None, self.label) or self.case_control or self.negative:
            raise InputError(
                "In a simulation the label column is the truth and the rows are one sample. Leave "
                "out the truth column, the negative value and case-control, or do not simulate."
            )
