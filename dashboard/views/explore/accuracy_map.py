"""Where does it work? Each method's distance from the ideal rule, over overlap and π."""

import math
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import streamlit as st

from dashboard.charts import mount
from dashboard.links import AUTOMATIC
from dashboard.markdown_escape import escape
from dashboard.shared_fits import is_slow, ready_accuracy_gap, shared_accuracy_gap
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import change_view
from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.failures import FAILURE_GAP, is_near_ideal
from pucore.experiments.scene import SceneSettings
from pucore.experiments.trial import method_title
from pucore.methods.lookup import find_method
from pucore.plots import style
from pucore.reports.scene import best_rule_name, is_lbe

PIS = (0.95, 0.8, 0.6, 0.4, 0.2)
SEPARATIONS = (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0)
KAPPAS = (0.0, 1.0, 2.0, 5.0, 10.0, 20.0)
_DARKEST_GAP = 0.4


def _cell(settings: SceneSettings, gap: float | None) -> dict[str, str]:
    column = f"κ {settings.kappa:g}" if settings.real else f"Separation {settings.separation:g}"
    place = f"{column}, π {settings.pi:g}"
    if gap is None or math.isnan(gap):
        text, about = ("", "not computed yet") if gap is None else ("–", "could not be fitted")
        fill = style.translucent(style.MUTED, 0.1)
        return {"text": text, "fill": fill, "about": f"{place}: {about}"}
    fill = style.translucent(style.BLUE, 0.22)
    if not is_near_ideal(gap):
        fill = style.translucent(style.RED, round(0.2 + 0.5 * min(gap / _DARKEST_GAP, 1), 2))
    points = max(round(100 * gap), 0)
    return {"text": f"{points}", "fill": fill, "about": f"{place}: {points} below the best"}


def _map(name: str, gaps: dict[SceneSettings, float | None]) -> dict[str, Any]:
    known = [gap for gap in gaps.values() if gap is not None]
    note = f"Near the best in {sum(map(is_near_ideal, known))} of {len(known)}"
    return {
        "title": method_title(name),
        "note": note if len(known) == len(gaps) else f"{len(known)} of {len(gaps)} computed…",
        "cells": [_cell(*cell) for cell in gaps.items()],
    }


def show(fits: ViewFits) -> None:
    view, true_prior = fits.view, not fits.view.estimate_prior
    names = sorted(view.fitted_methods, key=lambda name: (is_slow(name), not is_lbe(name)))
    real = view.settings.real  # a table has no separation
    axis, values = ("kappa", KAPPAS) if real else ("separation", SEPARATIONS)
    changes: list[dict[str, Any]] = [{"pi": pi, axis: value} for pi, value in product(PIS, values)]
    scenes = [replace(view.settings, **change) for change in changes]
    gaps = {name: {s: ready_accuracy_gap(s, name, true_prior) for s in scenes} for name in names}
    st.markdown(
        f"**Points of accuracy below {best_rule_name(view.settings)},** as the "
        f"{'bias grows' if real else 'classes overlap'} and the labels thin out. Blue is within "
        f"{100 * FAILURE_GAP:g}. Each cell is one sample with your other settings; "
        "click it to open that scene."
    )
    if not names:
        st.info("Choose at least one method under Methods.")
    data = {
        "maps": [_map(name, gaps[name]) for name in names],
        **{"rows": [f"{pi:g}" for pi in PIS], "columns": [f"{s:g}" for s in values]},
        **{"up": "π", "across": "κ · more bias →" if real else "← more overlap · separation"},
    }

    def open_story(cell: list[int]) -> None:
        row, column, chart = cell
        about = names[chart] if chart < len(names) else AUTOMATIC
        change_view(pi=PIS[row], **{axis: values[column]}, tab="story", about=about)

    mount("accuracy_maps", "maps", data, open_story)
    if told := [method_title(n) for n in names if true_prior and find_method(n).needs_prior]:
        st.caption(f"Told the true prior, as in the paper: {escape(', '.join(told))}.")
    if view.settings != view.settings.without_knowledge():
        st.caption("Methods that can use it are also given what the learner knows.")
    fits.background_steps = [
        partial(shared_accuracy_gap, scene, name, true_prior)
        for name in names
        for scene in scenes
        if gaps[name][scene] is None
    ]
