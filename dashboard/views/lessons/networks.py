"""Lesson 6: when a network helps, and when it absorbs the bias."""

from dataclasses import replace
from functools import partial

from dashboard.control import choice
from dashboard.links import View
from dashboard.shared_fits import ready_fit, shared_fit, shared_scene
from dashboard.views.lessons.lesson import Lesson, Picture
from pucore.experiments.scene import SceneSettings
from pucore.plots import plane
from pucore.plots.layers import Panel
from pucore.reports.scene import assumes_gap

_MODELS = {
    "lbe-lf": ("A line", "LBE-LF"),
    "lbe-mlp-paper": ("Free net", "LBE-MLP, as published"),
    "lbe-mlp": ("pucore's net", "LBE-MLP, our default"),
}
_VARIANCES = {"gaussians": 2.5, "circles": 1.0}
_ROWS = {"many": 1000, "few": 200}
_TIE = 0.01  # of log-likelihood; a network stops training once an iteration gains less


def _line_or_network(seed: int, shape: str, points: str) -> Picture:
    settings = SceneSettings(
        shape, kappa=2.0, pi=0.4, n=_ROWS[points], variance=_VARIANCES[shape], seed=seed
    )
    scene, view = shared_scene(settings), View(settings, methods=tuple(_MODELS))
    fits = {name: fit for name in _MODELS if (fit := ready_fit(settings, name))}
    panels = tuple(
        replace(plane.boundary_panel(scene, fits[name]), title=title, note=note)
        if name in fits
        else Panel(name, title, scene.plane, (), "training…", note, pending=True)
        for name, (title, note) in _MODELS.items()
    )
    if waiting := [partial(shared_fit, settings, name) for name in _MODELS if name not in fits]:
        return Picture(panels, "The networks are training.", view, waiting=waiting)
    if any(fit.error for fit in fits.values()):
        return Picture(panels, "A model could not be fitted; its picture says why.", view)
    line, free, ours = fits.values()
    line_fit, free_fit = (round(fit.model.log_likelihood_[-1], 3) for fit in (line, free))
    closer = "better than" if free_fit > line_fit else "worse than"
    if abs(free_fit - line_fit) < _TIE:
        closer = "about as well as"
    how = "stays near the line" if ours.model.began_at_line_ else "bends"
    if how == "bends" and assumes_gap(ours):
        how += ", led by the clusters,"
    return Picture(
        panels,
        f"The free network explains the training labels {closer} the line (log-likelihood "
        f"{free_fit:.3f} against {line_fit:.3f}). On fresh points the line gets "
        f"**{line.accuracy:.1%}** right and the free network **{free.accuracy:.1%}**, "
        f"finding {free.metrics['recall']:.0%} of the positives; pucore's "
        f"net {how} and gets **{ours.accuracy:.1%}**.",
        view,
    )


NETWORKS = Lesson(
    tab="Networks",
    question="Is a more flexible model better?",
    setup="So far h and η had straight boundaries. A small neural network can bend them. The free "
    "network follows the labels wherever they lead; pucore's bends only if held-out labels, or "
    "clusters among the points, call for it.",
    predict="Switch to two blobs. The free network will fit their labels at least as closely as "
    "the line does. Will it also be right more often?",
    guesses=("Yes", "No"),
    right="No",
    controls=(
        choice("shape", "The classes", {"circles": "Two rings", "gaussians": "Two blobs"}),
        choice("points", "The sample", {"many": "Many points", "few": "Few points"}),
    ),
    picture=_line_or_network,
    answer="No. A line cannot part the two rings, so there a network is the only hope, and it "
    "needs many points. Two blobs need no bend, and the free network's **h absorbs the bias**: it "
    "bends around the labels, and gives up the lower positives that a low η should explain. More "
    "points do not help, because both explanations fit the labels. Start with a line, and bend it "
    "only when you must.",
    formula=r"h(x) = \sigma\bigl(v^\top \tanh(Wx + b)\bigr)",
    formula_note="η has a network of the same form. Weight decay, a penalty on large weights, "
    "keeps the bends gentle.",
)
