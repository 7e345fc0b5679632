"""Lessons 4 and 5: how LBE splits the chance of a label into h and η, and the split's mirror."""

from dataclasses import replace

from scipy.special import expit

from dashboard.cache import CACHE
from dashboard.control import choice, slider
from dashboard.jobs import quick_job
from dashboard.links import View
from dashboard.shared_fits import shared_fit, shared_scene
from dashboard.views.lessons.lesson import Lesson, Picture, with_fan
from pucore._core.wording import counted, joined
from pucore.experiments.fan import Fan, share_siding_with
from pucore.experiments.iterations import scored_iterations
from pucore.experiments.scene import Scene, SceneFit, SceneSettings, mirrored_fit
from pucore.plots import plane, style
from pucore.plots.layers import Heatmap, Layer, Panel

_EM = "lbe-lf-paper"
_SUSPECTED = replace(plane.HIDDEN, label="Suspected positive", color=style.RED)
_KAPPAS = {"mild": 2.0, "strong": 10.0}
_OTHER_SAMPLES = 4


def _rounds(seed: int, rounds: int, bias: str) -> Picture:
    settings = SceneSettings(kappa=_KAPPAS[bias], pi=0.5, seed=seed)
    scene, fit = shared_scene(settings), shared_fit(settings, _EM)
    score = quick_job()(lambda: scored_iterations(scene, fit))
    history = CACHE.get(("rounds", settings), score, kilobytes=10_000)
    iteration = min(rounds, len(history) - 1)
    now, labeled = history[iteration], scene.s == 1
    suspected = ~labeled & (now.hidden > 0.5)
    groups = {plane.UNLABELED: ~labeled & ~suspected, _SUSPECTED: suspected, plane.LABELED: labeled}
    h = plane.boundary_panel(scene, now.fit)
    tint, *_, ideal, learned = h.layers
    layers = (tint, *plane.marked_points(scene.X, groups), ideal, learned)
    panels = (
        replace(h, key="so-far", title="h so far", note="Who is positive", layers=layers),
        replace(plane.eta_panel(scene, now.fit), title="η so far", note="Who gets a label"),
        replace(plane.true_eta_panel(scene), note="LBE never sees this"),
    )
    found, hidden = scene.y[suspected].sum(), scene.y[~labeled].sum()
    when = f"After {counted(iteration, 'round')}" if rounds else "At the start"
    sentence = (
        f"{when}, EM suspects **{found}** of the {hidden} hidden positives, and h gets "
        f"**{now.fit.accuracy:.1%}** of fresh points right."
    )
    if iteration == len(history) - 1:
        if fit.model.converged_:
            sentence += " It has converged, so more rounds change nothing."
        others = [replace(settings, seed=seed + step) for step in range(1, 1 + _OTHER_SAMPLES)]
        ends = sorted(shared_fit(other, _EM).accuracy for other in others)
        gap = shared_fit(settings, "lbe-lf", assume_gap=True).accuracy
        plain = shared_fit(settings, "lbe-lf", assume_gap=False).accuracy
        sentence += (
            f" On other samples EM ends at {joined([f'{end:.1%}' for end in ends])}. pucore's "
            f"LBE-LF gets {gap:.1%} here by assuming a gap, and {plain:.1%} without."
        )
    view = View(settings, ("naive", _EM, "lbe-lf"), tab="watch", replay=_EM, iteration=iteration)
    return Picture(panels, sentence, view)


def _mirror(seed: int, reading: str, knowledge: str) -> Picture:
    settings = SceneSettings(kappa=4.0, pi=0.7, seed=seed)
    scene, fit = shared_scene(settings), shared_fit(settings, "lbe-lf")
    mirror = mirrored_fit(scene, fit)
    panels = _factor_panels(scene, fit if reading == "a" else mirror)
    axis = "x2" if knowledge == "column" else "none"
    told = replace(settings, tell_prior=knowledge == "share", axis=axis)
    view = View(told, methods=("naive", "lbe-lf"), mirror=True, fan="1")
    picture = Picture(panels, "Each faint line is a fit that explains the labels.", view)

    def describe(fan: Fan) -> str:
        share = share_siding_with(scene, fan, fit, mirror)
        return f" Where the readings differ, **{share:.0%}** of these fits side with A."

    note = "Given what you know"
    return with_fan(picture, shared_scene(told), note, knowledge == "clusters", describe)


def _factor_panels(scene: Scene, fit: SceneFit) -> tuple[Panel, ...]:
    """h, η and their product on one colour scale, so that a swap looks like one."""
    assert fit.score is not None and fit.eta is not None
    h, scale = expit(fit.score), replace(plane.ETA_SCALE, label="Chance")
    accuracy, eta = f"{fit.accuracy:.1%} right", (Heatmap(scale, fit.eta),)
    product: tuple[Layer, ...] = (Heatmap(scale, h * fit.eta), *plane.scene_points(scene, "seen"))
    return (
        Panel("h", "h", scene.plane, (Heatmap(scale, h),), accuracy, "Who is positive"),
        Panel("eta", "η", scene.plane, eta, note="Which positives get a label"),
        Panel("product", "h × η", scene.plane, product, note="All that labels show"),
    )


LBE = Lesson(
    tab="LBE",
    question="How can one set of labels teach two things?",
    setup="Labeling bias estimation (LBE) learns h, the chance of being positive, together with "
    "η. It starts from the naive classifier and repeats two steps, known as EM: guess which "
    "unlabeled points are hidden positives, then refit h and η to that guess.",
    predict="The lower positives have hardly any labels. Can the rounds of EM find them anyway?",
    guesses=("Always", "Sometimes", "Never"),
    right="Sometimes",
    controls=(
        slider("rounds", "Rounds of EM", high=100, step=2, default=0),
        choice("bias", "The bias", {"mild": "Mild", "strong": "Strong"}),
    ),
    picture=_rounds,
    answer="Under a mild bias, yes. Labels thin out in two directions, and one straight boundary "
    "cannot follow both, so h takes one direction and η the other. Where η is low, a missing label "
    "is no longer evidence of a negative, and h can claim those points. Under a strong bias it "
    "depends on the sample, as the last round's sentence shows. pucore's LBE-LF is steadier, "
    "because it **assumes that the classes part at the gap** between the clusters.",
    formula=r"q = \frac{h\,(1 - \eta)}{1 - h\,\eta}",
    formula_note="The E-step gives each unlabeled point its chance q of being a hidden positive; a "
    "labeled point has q = 1. The M-step fits h to q, and fits η to the labels, counting each "
    "point by its q. A point is drawn as suspected if its q is above ½.",
)

MIRROR = Lesson(
    tab="The mirror",
    question="Which factor is the classifier?",
    setup="The labels sit in the upper right. Perhaps the right side is positive and the upper "
    "points get noticed. Or perhaps the upper points are positive and the right side gets "
    "noticed. LBE's fit is reading A; swapping its h and η gives reading B.",
    predict="Switch to reading B. Which of the first three pictures will change?",
    guesses=("h and η", "All three", "None"),
    right="h and η",
    controls=(
        choice("reading", "The reading", {"a": "A", "b": "B: the mirror"}),
        choice(
            "knowledge",
            "What you know",
            {
                "labels": "Only the labels",
                "share": "The share of positives",
                "clusters": "Classes form clusters",
                "column": "Only height affects labels",
            },
        ),
    ),
    picture=_mirror,
    answer="h and η trade places and the accuracy collapses, yet their product stays exactly the "
    "same. Labels show only that product, so the plausible fits form two bundles, one for each "
    "reading. Change what you know, and one bundle fades. Told nothing, pucore's LBE-LF assumes "
    "that the classes form clusters. That can be wrong.",
    formula=r"\textstyle\sum_{s=1} \log h\eta + \sum_{s=0} \log(1 - h\eta)",
    formula_note="This is the log-likelihood that LBE maximises. h and η appear only as a product, "
    "so it cannot change when they swap.",
)
