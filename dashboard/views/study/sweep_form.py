"""The controls in which a visitor describes a sweep."""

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
_SHARES = tuple(tenths / 10 for tenths in range(1, 10))
_SEPARATIONS = (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0)
_NUMERIC_AXES = {
    "kappas": ("κ, the strength of the bias (0 is none)", _KAPPAS),
    "pis": ("π, the share of positives left unlabeled", _SHARES),
    "separations": ("Separation of a shape's classes", _SEPARATIONS),
    "class_priors": ("α, the share of a shape that is positive", _SHARES),
    "reviews": ("Checked rows, for the LBE methods", (0, 10, 20, 40, 100, 300)),
}


def choose_sweep() -> Sweep | None:
    """The sweep that the controls describe, or None while one of its lists is empty."""
    axes: dict[str, Any] = {}

    def ask(place: Any, axis: str, label: str, options: Any, title: Any, tip: str = "") -> None:
        control = menu(kept(f"sweep_{axis}"), options, list(getattr(Sweep, axis)))
        axes[axis] = place.multiselect(label, format_func=title, help=tip or None, **control)

    top, middle, bottom = st.columns(2), st.columns(2), st.columns([5, 1])
    more = st.expander("More to vary: overlap, class prior, a review; sample size")
    ask(top[0], "datasets", "Data sets", [*SHAPES, *BENCHMARKS], dataset_title)
    strategies = [STRATEGIES[name] for name in SWEPT_STRATEGIES]
    tip = "\n".join(f"- **{each.title}:** {each.description}" for each in strategies)
    ask(top[1], "strategies", "Labeling strategies", SWEPT_STRATEGIES, strategy_title, tip)
    for place, axis in zip([*middle, *more.columns(3)], _NUMERIC_AXES, strict=True):
        ask(place, axis, *_NUMERIC_AXES[axis], "{:g}".format)
        axes[axis] = sorted(axes[axis])
    tip = "Supervised is the ceiling: it is trained on the true classes."
    ask(bottom[0], "methods", "Methods", [*offered().values(), ORACLE], method_title, tip)
    axes["methods"] = chosen(axes["methods"]) + ([ORACLE] if ORACLE in axes["methods"] else [])
    seeds = bottom[1].number_input("Seeds", 1, 100, Sweep.seeds, **kept("seeds"))
    with more:
        protocol = _choose_protocol()
    return Sweep(seeds=seeds, protocol=protocol, **axes) if all(axes.values()) else None


def _choose_protocol() -> Protocol:
    size, noise, known = st.columns(3)
    return Protocol(
        n=size.number_input("Rows of a shape", 100, 100_000, Protocol.n, 100, **kept("n")),
        variance=noise.number_input(
            "Variance of a shape", 0.1, 10.0, Protocol.variance, 0.1, **kept("variance")
        ),
        negatives=known.number_input(
            "Share of the negatives labeled",
            0.0,
            1.0,
            Protocol.negatives,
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
