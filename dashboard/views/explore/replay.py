"""Watch it learn: the recorded iterations of a real LBE fit."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard.cache import cache_for
from dashboard.charts import mount
from dashboard.jobs import background_job
from dashboard.links import REPLAYS
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.method_menu import chosen_fit
from dashboard.views.explore.view_state import change_view
from pucore._core.wording import counted
from pucore.experiments.failures import FAILURE_GAP
from pucore.experiments.scene import Scene, SceneFit
from pucore.plots.canvas import canvas_data
from pucore.plots.replay import likelihood_figure, replay_frames
from pucore.reports.scene import fit_assumptions

_EM = (
    "EM starts from the naive classifier and repeats two steps. The **E-step** guesses which "
    "unlabeled points are hidden positives. The **M-step** refits h, the chance of being positive, "
    "and η, the chance that a positive gets labeled, to those guesses."
)
_OURS = (
    "It moves h, the chance of being positive, and η, the chance that a positive gets labeled, "
    "together. The **E-step** is its guess at which unlabeled points are hidden positives. For the "
    "paper's EM, which takes turns between guessing and refitting, choose a method *as published*."
)


def _what_it_kept(fit: SceneFit, tried: int) -> str:
    kept = len(fit.model.log_likelihood_) - 1
    if not fit.model.began_at_line_:
        return f"It trained networks from scratch, and kept iteration {kept} of the {tried} shown."
    began = f"It began at LBE-LF's line, and tried the {counted(tried, 'iteration')} shown"
    if kept:
        return f"{began}. By held-out labels it kept iteration {kept}."
    return f"{began}. No bend explained held-out labels better, so **it kept the line**."


def _player_data(scene: Scene, fit: SceneFit) -> dict[str, Any]:
    fit = replace(fit, model=fit.model.with_discarded_stages())
    frames = replay_frames(scene, fit)
    return {
        "iterations": list(frames),
        "frames": [canvas_data(panels) for panels in frames.values()],
        "curve": likelihood_figure(fit, list(frames)).to_dict(),
    }


def show(fits: ViewFits) -> None:
    if (fit := chosen_fit(fits, "replay", REPLAYS)) is None:
        return
    scene = fits.scene
    with background_job():
        compute = partial(_player_data, scene, fit)
        data = cache_for(scene.settings).get(("replay", scene, fit), compute, kilobytes=4000)
    if fit.name == "lbe-mlp":
        st.markdown(_what_it_kept(fit, data["iterations"][-1]))
    first = bisect_left(data["iterations"], fits.view.iteration)
    mount("player", "player", data | {"first": first}, lambda at: change_view(iteration=at))
    if not fit.name.endswith("-paper"):
        st.markdown(f"{_OURS} The result rests on {fit_assumptions(scene, fit)}.")
        return
    st.markdown(_EM)
    if (ours := fits.trained("lbe-lf")).accuracy > fit.accuracy + FAILURE_GAP:
        st.markdown(
            f"Here EM ends at **{fit.accuracy:.1%}**. Our LBE-LF reaches **{ours.accuracy:.1%}**, "
            f"which rests on {fit_assumptions(scene, ours)}."
        )
