"""The controls in which a visitor describes a sweep."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.offered_methods import chosen, offered
from dashboard.widget_state import kept, menu
from pucore.data.benchmarks import BENCHMARKS
from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep import Protocol, Sweep
from pucore.experiments.sweep.plan import SWEPT_STRATEGIES
from pucore.experiments.trial import method_title
from pucore.plots.sweep import dataset_title, strategy_title

_KAPPAS = (0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0)
_PIS = tuple(tenths / 10 for tenths in range(1, 10))
_MORE = {
    "separations": (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0),
    "class_priors": _PIS,
    "reviews": (0, 10, 20, 40, 100, 300),
}
_LABELS = {
    "datasets": "Data sets",
    "strategies": "Labeling strategies",
    "kappas": "κ, the strength of the bias (0 is none)",
    "pis": "π, the share of positives left unlabeled",
    "methods": "Methods",
    "separations": "Separation of a shape's classes",
    "class_priors": "α, the share of a shape that is positive",
    "reviews": "Checked rows, for the LBE methods",
}


def choose_sweep() -> Sweep | None:
    """The sweep that the controls describe, or None while one of its lists is empty."""
    top, middle, bottom = st.columns(2), st.columns(2), st.columns([5, 1])
    described = "\n".join(
        f"- **{STRATEGIES[name].title}:** {STRATEGIES[name].description}"
        for name in SWEPT_STRATEGIES
    )
    axes = {
        "datasets": _names(top[0], "datasets", [*SHAPES, *BENCHMARKS], dataset_title),
        "strategies": _names(top[1], "strategies", SWEPT_STRATEGIES, strategy_title, described),
        "kappas": _numbers(middle[0], "kappas", _KAPPAS),
        "pis": _numbers(middle[1], "pis", _PIS),
    }
    ceiling = "Supervised is the ceiling: it is trained on the true classes."
    methods = _names(bottom[0], "methods", [*offered().values(), ORACLE], method_title, ceiling)
    axes["methods"] = [*chosen(methods), ORACLE] if ORACLE in methods else chosen(methods)
    seeds = bottom[1].number_input("Seeds", 1, 100, Sweep.seeds, **kept("seeds"))
    with st.expander("More to vary: overlap, class prior, a review; sample size"):
        for place, (axis, values) in zip(st.columns(3), _MORE.items(), strict=True):
            axes[axis] = _numbers(place, axis, values)
        protocol = _choose_protocol()
    return Sweep(seeds=seeds, protocol=protocol, **axes) if all(axes.values()) else None


def _names(place: Any, axis: str, options: Sequence[Any], title: Any, tip: str = "") -> Any:
    control = menu(kept(f"sweep_{axis}"), options, list(getattr(Sweep, axis)))
    return place.multiselect(_LABELS[axis], format_func=title, help=tip or None, **control)


def _numbers(place: Any, axis: str, options: Sequence[float]) -> Any:
    return sorted(_names(place, axis, options, "{:g}".format))


def _choose_protocol() -> Protocol:
    default = Protocol()
    size, noise, known = st.columns(3)
    return Protocol(
        n=size.number_input("Rows of a shape", 100, 100_000, default.n, 100, **kept("n")),
        variance=noise.number_input(
            "Variance of a shape", 0.1, 10.0, default.variance, 0.1, **kept("variance")
        ),
        negatives=known.number_input(
            "Share of the negatives labeled",
            0.0,
            1.0,
            default.negatives,
            0.05,
            help="Only PUbN and PUbNe use them. They are a biased sample too.",
            **kept("negatives"),
        ),
        estimate_prior=st.toggle(
            "Methods that need the class prior estimate it",
            help="Otherwise they are told the true share of positives, as in the LBE paper.",
            **kept("estimate_prior"),
        ),
        replace=st.toggle("Draw the labels with replacement", **kept("replace")),
        case_control=st.toggle(
            "Case-control sampling",
            help="The labeled rows are a separate sample, and every row is also an unlabeled one.",
            **kept("case_control"),
        ),
    )
