"""Watch it learn: the recorded iterations of a real LBE fit."""

import streamlit as st

from dashboard.charts import show_replay
from dashboard.links import REPLAYS
from dashboard.views.explore.controls import chosen_fit
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose
from dashboard.work import background_job
from pucore._core.wording import counted
from pucore.experiments.failures import FAR
from pucore.experiments.scene import SceneFit
from pucore.reports.scene import basis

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


def show(results: Results) -> None:
    if (fit := chosen_fit(results, "replay", REPLAYS)) is None:
        return
    scene = results.scene
    with background_job():
        replay = results.replay(fit)
    if fit.name == "lbe-mlp":
        st.markdown(_what_it_kept(fit, replay.iterations[-1]))
    show_replay(replay, "player", results.view.iteration, lambda at: choose(iteration=at))
    if not fit.name.endswith("-paper"):
        st.markdown(f"{_OURS} The result rests on {basis(scene, fit)}.")
        return
    st.markdown(_EM)
    if (ours := results.trained("lbe-lf")).accuracy > fit.accuracy + FAR:
        st.markdown(
            f"Here EM ends at **{fit.accuracy:.1%}**. Our LBE-LF reaches **{ours.accuracy:.1%}**, "
            f"which rests on {basis(scene, ours)}."
        )
