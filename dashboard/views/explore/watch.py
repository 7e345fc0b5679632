"""Watch it learn: the recorded iterations of a real LBE fit."""

import streamlit as st

from dashboard.charts import show_replay
from dashboard.links import REPLAYS
from dashboard.views.explore.controls import chosen_fit
from dashboard.views.explore.results import Results
from dashboard.work import background_job
from pucore.plots.replay import make_replay

_EM = (
    "EM starts from the naive classifier and repeats two steps. The **E-step** guesses which "
    "unlabeled points are hidden positives. The **M-step** refits h, the chance of being positive, "
    "and η, the chance that a positive gets labeled, to those guesses."
)
_OURS = (
    "Our default tries several starts, and this is the one that it kept. It moves h, the chance of "
    "being positive, and η, the chance that a positive gets labeled, together. The **E-step** is "
    "its guess at which unlabeled points are hidden positives. For the paper's EM, which takes "
    "turns between guessing and refitting, choose a method *as published* above."
)


def show(results: Results) -> None:
    if (fit := chosen_fit(results, "replay", REPLAYS)) is None:
        return
    with background_job():
        replay = make_replay(results.scene, fit)
    show_replay(replay, "player")
    published = fit.name.endswith("-paper")
    st.markdown(_EM if published else _OURS)
    if published and (ours := results.trained("lbe-lf")).accuracy > fit.accuracy + 0.05:
        st.markdown(
            f"Here EM ends at **{fit.accuracy:.1%}**: it only climbs from where it starts. "
            f"Our LBE-LF, which tries several starts, reaches **{ours.accuracy:.1%}**."
        )
