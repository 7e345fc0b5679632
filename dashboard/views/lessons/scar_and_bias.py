"""Lessons 1 to 3: what hidden positives do, the classic correction, and how bias breaks it."""

from dataclasses import replace

from dashboard.control import choice, slider
from dashboard.links import View
from dashboard.shared_fits import shared_fit, shared_scene
from dashboard.views.lessons.lesson import Lesson, Picture
from pucore.experiments.scene import Scene, SceneFit, SceneSettings
from pucore.plots import plane
from pucore.plots.layers import Panel

_PI = slider("pi", "π: the share of positives left unlabeled", high=0.9, step=0.05, default=0.1)
_TWO_METHODS = ("naive", "elkan-noto")


def _boundary(scene: Scene, fit: SceneFit) -> Panel:
    """The picture of the naive classifier, or of Elkan and Noto's correction."""
    panel = plane.boundary_panel(scene, fit)
    title, note = "Naive", "Takes unlabeled for negative"
    if fit.name == "elkan-noto":
        title, note = "Corrected", f"One constant: c = {fit.model.label_frequency_:.2f}"
    return replace(panel, title=title, value=f"{panel.value} right", note=note)


def _hidden_positives(seed: int, pi: float) -> Picture:
    settings = SceneSettings(strategy="uniform", kappa=0.0, pi=pi, seed=seed)
    scene, naive = shared_scene(settings), shared_fit(settings, "naive")
    ceiling = shared_fit(settings, "oracle").accuracy
    hidden, recall = scene.y.sum() - scene.s.sum(), naive.metrics["recall"]
    return Picture(
        (plane.truth_panel(scene), plane.seen_panel(scene), _boundary(scene, naive)),
        f"**{hidden}** of the {scene.y.sum()} positives are unlabeled. On fresh points the naive "
        f"classifier finds **{recall:.0%}** of the positives and gets **{naive.accuracy:.1%}** "
        f"right; told every true class, it would get {ceiling:.1%}.",
        View(settings, methods=("naive",)),
    )


def _one_constant(seed: int, pi: float) -> Picture:
    settings = SceneSettings(strategy="uniform", kappa=0.0, pi=pi, seed=seed)
    scene = shared_scene(settings)
    naive, corrected = (shared_fit(settings, name) for name in _TWO_METHODS)
    constant = corrected.model.label_frequency_
    return Picture(
        (plane.seen_panel(scene), _boundary(scene, naive), _boundary(scene, corrected)),
        f"From the labels alone it estimates that **c = {constant:.2f}** of the positives are "
        f"labeled (truly {1 - pi:.2f}). Corrected by c it gets "
        f"**{corrected.accuracy:.1%}** right, where the naive classifier gets "
        f"{naive.accuracy:.1%}.",
        View(settings, methods=_TWO_METHODS),
    )


def _biased_labels(seed: int, kappa: float, strategy: str) -> Picture:
    # The classes overlap here. Otherwise every positive is a clear one, and "confident" is fair.
    settings = SceneSettings(strategy=strategy, kappa=kappa, variance=4.0, seed=seed)
    scene, biased = shared_scene(settings), shared_fit(settings, "elkan-noto")
    fair = shared_fit(replace(settings, kappa=0.0), "elkan-noto")
    labeled = f"**{scene.s.sum()}** positives are labeled"
    sentence = f"{labeled}, all by the same chance, and the correction gets "
    sentence += f"**{fair.accuracy:.1%}** right."
    if kappa:
        sentence = (
            f"Still {labeled}, but unevenly, and the correction gets "
            f"**{biased.accuracy:.1%}** right, against {fair.accuracy:.1%} with fair labels."
        )
    eta = replace(plane.true_eta_panel(scene), title="Who gets a label", note="The true η")
    view = View(settings, methods=(*_TWO_METHODS, "lbe-lf"))
    return Picture((eta, plane.seen_panel(scene), _boundary(scene, biased)), sentence, view)


UNLABELED = Lesson(
    tab="Unlabeled",
    question="Is an unlabeled point a negative?",
    setup="A clinic's records say who was diagnosed, not who is ill. In the same way, some "
    "positives here carry a label and all else is unlabeled. The naive classifier treats every "
    "unlabeled point as a negative.",
    predict="As more positives lose their label, will the naive boundary stay put, drift into the "
    "positives, or drift into the negatives?",
    guesses=("Stay put", "Into the positives", "Into the negatives"),
    right="Into the positives",
    controls=(_PI,),
    picture=_hidden_positives,
    answer="It drifts into the positives, until it calls nothing positive at all. The classifier "
    "learned what we taught it: the chance of a **label**, not the chance of being **positive**. "
    "Once most positives are unlabeled, “no label” is the better bet everywhere, even in the "
    "middle of the positives.",
    formula=r"P(s{=}1 \mid x) = (1 - \pi)\, h(x)",
    formula_note="s = 1 marks a labeled point, and h(x) is the chance that the point x is truly "
    "positive. The naive classifier learns the left side, and takes it for h.",
)

CONSTANT = Lesson(
    tab="One constant",
    question="Can one number repair the damage?",
    setup="Labeling is fair if every positive has the same chance c of a label. Papers call that "
    "**SCAR**: selected completely at random. The naive scores are then all too small by that one "
    "factor. Elkan and Noto estimate c as the mean score of the labeled points, and divide by it.",
    predict="Push π to the end, where only a few labels are left. Will the corrected classifier "
    "collapse like the naive one, or hold?",
    guesses=("Collapse", "Hold"),
    right="Hold",
    controls=(replace(_PI, default=0.3),),
    picture=_one_constant,
    answer="It holds. Fair labels are a random sample of the positives, so even a few show where "
    "all the positives live, and only the threshold was wrong. The estimate of c runs a little "
    "low, since it assumes that the model is sure of every labeled point. Everything here rests on "
    "the labels being **fair**.",
    formula=r"h(x) = \frac{P(s{=}1 \mid x)}{c}",
    formula_note="c = 1 − π is the share of the positives that are labeled: the label frequency. "
    "The picture shows Elkan and Noto's second form, which uses this h to weigh the unlabeled "
    "points and then fits the line again.",
)

BIAS = Lesson(
    tab="Bias",
    question="What if some positives are easier to notice?",
    setup="Real labels are seldom fair: doctors catch the obvious cases first. The chance that a "
    "positive gets labeled is its **propensity** η. If that varies with the features, papers say "
    "**SAR**: selected at random. The number of labels stays the same, and the classes now "
    "overlap.",
    predict="Raise κ under each strategy. Will the correction miss positives, or raise false "
    "alarms?",
    guesses=("Misses", "False alarms", "Both"),
    right="Both",
    controls=(
        slider("kappa", "κ: the strength of the bias", high=20.0, step=1.0, default=0.0),
        choice(
            "strategy",
            "Which positives get labeled",
            {
                "sideways": "Sideways: the upper ones",
                "confident": "Confident: the clearest",
                "boundary": "Boundary: the borderline",
            },
        ),
    ),
    picture=_biased_labels,
    answer="Both, once the bias is strong. **Sideways** tilts the boundary, and the lower "
    "positives are lost. **Confident** pushes it into the positives, and the borderline ones are "
    "lost. **Boundary** puts the labels so near the negatives that those are called positive too. "
    "One constant cannot undo a chance that differs from place to place: we must learn η itself.",
    formula=r"P(s{=}1 \mid x) = h(x)\, \eta(x)",
    formula_note="A point gets a label if it is positive (h) and is then noticed (η). Positives "
    "are picked with a weight, raised to the power κ: σ(x₂) under Sideways, p(x) under Confident "
    "and 1 − p(x) under Boundary. σ is the logistic function, and p a classifier that saw the true "
    "classes.",
)
