"""Where does it work? Each method's distance from the ideal rule, over overlap and π."""

import math
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import streamlit as st

from dashboard.charts import show_maps
from dashboard.scenes import is_slow, ready_shortfall, shared_shortfall
from dashboard.text import escape
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose
from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.failures import FAR
from pucore.experiments.scene import SceneSettings
from pucore.experiments.trial import method_title
from pucore.methods.naming import find_method
from pucore.plots import style
from pucore.reports.scene import is_lbe

PIS = (0.95, 0.8, 0.6, 0.4, 0.2)
SEPARATIONS = (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0)
_WORST = 0.4


def _open(cell: list[int]) -> None:
    choose(pi=PIS[cell[0]], separation=SEPARATIONS[cell[1]], tab="story")


def _near(gap: float) -> bool:
    """As printed, so that one number never has two colours."""
    return round(gap, 2) <= FAR


def _cell(settings: SceneSettings, gap: float | None) -> dict[str, str]:
    place = f"Separation {settings.separation:g}, π {settings.pi:g}"
    if gap is None or math.isnan(gap):
        text, about = ("", "not computed yet") if gap is None else ("–", "could not be fitted")
        return {
            "text": text,
            "fill": style.translucent(style.MUTED, 0.1),
            "about": f"{place}: {about}",
        }
    fill = style.translucent(style.BLUE, 0.22)
    if not _near(gap):
        fill = style.translucent(style.RED, round(0.2 + 0.5 * min(gap / _WORST, 1), 2))
    points = max(round(100 * gap), 0)
    return {"text": f"{points}", "fill": fill, "about": f"{place}: {points} below the ideal"}


def _map(name: str, gaps: dict[SceneSettings, float | None]) -> dict[str, Any]:
    known = [gap for gap in gaps.values() if gap is not None]
    note = f"Near the ideal in {sum(map(_near, known))} of {len(known)}"
    return {
        "title": method_title(name),
        "note": note if len(known) == len(gaps) else f"{len(known)} of {len(gaps)} computed…",
        "cells": [_cell(*cell) for cell in gaps.items()],
    }


def show(results: Results) -> None:
    view, true_prior = results.view, not results.view.estimate_prior
    names = sorted(view.fitted_methods, key=lambda name: (is_slow(name), not is_lbe(name)))
    scenes = [replace(view.settings, pi=pi, separation=s) for pi, s in product(PIS, SEPARATIONS)]
    gaps = {name: {s: ready_shortfall(s, name, true_prior) for s in scenes} for name in names}
    st.markdown(
        "**Points of accuracy below the ideal rule,** as the classes overlap and the labels thin "
        f"out. Blue is within {100 * FAR:g}. Each cell is one sample with your other settings; "
        "click it to open that scene."
    )
    if not names:
        st.info("Choose at least one method under Methods.")
    data = {
        "maps": [_map(name, gaps[name]) for name in names],
        **{"rows": [f"{pi:g}" for pi in PIS], "columns": [f"{s:g}" for s in SEPARATIONS]},
        **{"up": "π", "across": "← more overlap · separation"},
    }
    show_maps(data, "maps", _open)
    if told := [method_title(n) for n in names if true_prior and find_method(n).needs_prior]:
        st.caption(f"Told the true prior, as in the paper: {escape(', '.join(told))}.")
    if view.settings != view.settings.unknowing():
        st.caption("Methods that can use it are also given what the learner knows.")
    results.more = [
        partial(shared_shortfall, scene, name, true_prior)
        for name in names
        for scene in scenes
        if gaps[name][scene] is None
    ]
