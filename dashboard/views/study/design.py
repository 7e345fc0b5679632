"""The controls that lay out a sweep."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.methods import chosen, offered
from dashboard.state import kept, menu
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
    "separations": ("Separation of a shape's classes", (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0)),
    "class_priors": ("α, the share of a shape that is positive", _PIS),
    "reviews": ("Checked rows, for the LBE methods", (0, 10, 20, 40, 100, 300)),
}


def choose_sweep() -> Sweep | None:
    """The sweep that the controls describe, or None while one of its lists is empty."""
    default = Sweep()
    first, second = st.columns(2)
    datasets = first.multiselect(
        "Data sets",
        [*SHAPES, *BENCHMARKS],
        default.datasets,
        format_func=dataset_title,
        **kept("datasets"),
    )
    strategies = second.multiselect(
        "Labeling strategies",
        SWEPT_STRATEGIES,
        default.strategies,
        format_func=strategy_title,
        help="\n".join(
            f"- **{STRATEGIES[name].title}:** {STRATEGIES[name].description}"
            for name in SWEPT_STRATEGIES
        ),
        **kept("strategies"),
    )
    first, second = st.columns(2)
    kappas = _numbers(first, "κ, the strength of the bias (0 is none)", _KAPPAS, "kappas")
    pis = _numbers(second, "π, the share of positives left unlabeled", _PIS, "pis")
    first, second = st.columns([5, 1])
    methods = first.multiselect(
        "Methods",
        [*offered().values(), ORACLE],
        default.methods,
        format_func=method_title,
        help="Supervised is the ceiling: it is trained on the true classes.",
        **kept("sweep_methods"),
    )
    seeds = second.number_input("Seeds", 1, 100, default.seeds, **kept("seeds"))
    with st.expander("More to vary: overlap, class prior, a review; sample size"):
        more = {
            axis: tuple(sorted(_numbers(place, label, values, axis)))
            for place, (axis, (label, values)) in zip(st.columns(3), _MORE.items(), strict=True)
        }
        protocol = _choose_protocol()
    if not all((datasets, strategies, kappas, pis, methods, *more.values())):
        return None
    return Sweep(
        datasets=tuple(datasets),
        strategies=tuple(strategies),
        kappas=tuple(sorted(kappas)),
        pis=tuple(sorted(pis)),
        seeds=seeds,
        methods=(*chosen(methods), *[ORACLE] * (ORACLE in methods)),
        protocol=protocol,
        **more,
    )


def _numbers(place: Any, label: str, values: Sequence[float], axis: str) -> list[Any]:
    return place.multiselect(
        label, format_func="{:g}".format, **menu(kept(axis), values, list(getattr(Sweep, axis)))
    )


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
