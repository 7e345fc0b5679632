"""An experiment in the plane: settings, the data that they give, and each method's fit to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, wraps
from typing import Any, TypeVar

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice, check_count
from pucore.data.labeling import Labeling
from pucore.data.painting import Stroke, painted_shape
from pucore.data.real_points import HALF_WIDTH, REAL_POINTS, TablePoints
from pucore.data.shapes import PAPER_SEPARATION, SHAPES, Shape, make_shape, true_log_odds
from pucore.data.strategies import PointFunction
from pucore.experiments.alternative_truths import with_alternative_truth
from pucore.experiments.oracle import ORACLE, fit_oracle
from pucore.experiments.plane_grid import Plane
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.trial import Fit, run_trial, score_fit
from pucore.methods.lookup import find_method, known_method
from pucore.review.sampling import ReviewSample, draw_review
from pucore.review.view import Review

TEST_ROWS = 5000
SHOWN_ROWS = 2000  # more points would only hide each other; the rows are in random order
TEST_SEED_OFFSET = 1_000_000

MOST_CHECKS = 100
REACH = 0.06  # a pointer is on a point within this share of the window's half width
AXES = ("x1", "x2")
SHAPE_SETTINGS = ("variance", "separation", "class_prior")  # a table of real rows has its own
SHAPE_TITLES = {name: shape.title for name, shape in SHAPES.items()} | {
    "cancer": "Real: breast tumours",
    "digits": "Real: handwritten digits",
    "painted": "Paint your own",
    "uploaded": "Upload your own",
}

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
Point = tuple[float, float]
Polygon = tuple[Point, ...]


@dataclass(frozen=True)
class SceneSettings:
    """The settings from which a scene is made.

    Attributes
    ----------
    negatives : the share of negatives that PUbN gets to know.
    tell_prior : every method that can use the prior is told it.
    axis : "x1" or "x2", if the methods are told that only this axis affects labeling.
    checks : the number of random unlabeled points whose class is revealed.
    clicks : places at each of which the nearest unlabeled point is revealed too.
    strokes, uploaded : what the shapes "painted" and "uploaded" consist of.
    replace, nested : how the labels are drawn; see :func:`~pucore.label_positives`.
    world : one of ``WORLDS``, which all have the same points and labels.

    A table of real rows has its own variance, separation and prior, and ``n`` rows at most.

    Examples
    --------
    >>> pucore.SceneSettings(shape="moons", pi=0.3).strategy
    'sideways'
    """

    shape: str = "gaussians"
    strategy: str = "sideways"
    kappa: float = 10.0
    pi: float = 0.6
    n: int = 1000
    variance: float = 1.0
    separation: float = PAPER_SEPARATION
    class_prior: float = 0.5
    seed: int = 0
    replace: bool = False
    negatives: float = 0.0
    regions: tuple[Polygon, ...] = ()
    tell_prior: bool = False
    axis: str = "none"
    checks: int = 0
    clicks: tuple[Point, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    world: str = "drawn"
    uploaded: TablePoints | None = None
    nested: bool = False

    @property
    def real(self) -> bool:
        """Whether the points are a table's rows, and not drawn from a known distribution."""
        return self.shape in (*REAL_POINTS, "uploaded")

    @property
    def source(self) -> Shape | TablePoints:
        """What the points are drawn from."""
        shape = check_choice("shape", self.shape, SHAPE_TITLES)
        if shape == "uploaded":
            if self.uploaded is None:
                raise InputError("The shape “uploaded” needs a table's points. Give it some.")
            return self.uploaded
        if shape == "painted":
            return painted_shape(self.strokes)
        return SHAPES[shape] if shape in SHAPES else REAL_POINTS[shape]()

    def without_knowledge(self) -> "SceneSettings":
        """The same points and labels, with nothing else told to the methods."""
        return replace(self, tell_prior=False, axis="none", checks=0, clicks=())

    def relevant_to(self, name: str) -> "SceneSettings":
        """The settings without the knowledge that this method cannot use. Its fit is the same."""
        seen, method = self.without_knowledge(), known_method(name)
        if method and method.uses_prior:
            seen = replace(seen, tell_prior=self.tell_prior)
        if method and method.accepts("propensity_columns"):
            seen = replace(seen, axis=self.axis)
        if method and method.takes_review:
            seen = replace(seen, checks=self.checks, clicks=self.clicks)
        return seen


def cache_unless_uploaded(size: int) -> Callable[[FunctionT], FunctionT]:
    """``lru_cache`` for a function of a scene or its settings, except that it skips uploads.

    Every visitor of a server shares this cache, so it must never hold one visitor's rows.
    """

    def decorate(function: Any) -> Any:
        cached = lru_cache(size)(function)

        @wraps(function)
        def call(subject: Any, *more: Any) -> Any:
            private = getattr(subject, "settings", subject).uploaded is not None
            return (function if private else cached)(subject, *more)

        return call

    return decorate


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Sample):
    """A sample in the plane, with the truth laid out on the plane's grid.

    ``ideal`` holds the best rule's log-odds. ``presence`` runs from 0 where no positives live
    to 1 among them, the only place where η has a meaning.
    """

    y: Array = field()
    labeling: Labeling = field()
    X_test: Array = field()
    y_test: Array = field()
    best_rule: PointFunction = field()
    settings: SceneSettings
    plane: Plane
    ideal: Array
    eta: Array
    presence: Array

    @property
    def known_negatives(self) -> Array:
        known = self.knowledge.negatives
        return np.zeros(len(self.s), dtype=bool) if known is None else known

    @property
    def checked(self) -> Array:
        review = self.knowledge.review
        return np.zeros(len(self.s), dtype=bool) if review is None else review.checked

    def true_posterior(self, points: Array) -> Array:
        """The exact h at any points; for a table, the supervised ceiling's."""
        return expit(self.best_rule(points))

    def pointed_at(self, place: Sequence[float]) -> int | None:
        """The shown row under a pointer at ``place``, if there is one."""
        distance = np.hypot(*(self.X[:SHOWN_ROWS] - place).T)
        return int(distance.argmin()) if distance.min() < REACH * self.plane.half_width else None


@dataclass(frozen=True, eq=False)
class SceneFit(Fit):
    """A fit with its ``score`` (above 0 means positive) and its ``eta`` on the plane's grid."""

    score: Array | None = None
    eta: Array | None = None


def draw_sample(settings: SceneSettings) -> Sample:
    """Draw the rows, their labels, and fresh or held-out rows to test on."""
    seed, source = check_count("seed", settings.seed, 0), settings.source
    if isinstance(source, TablePoints):
        X, y, X_test, y_test = source.split(check_count("n", settings.n, 2), seed)
        prior, best = float(y.mean()), partial(_supervised_log_odds, source, settings.n, seed)
    else:
        form = {name: getattr(settings, name) for name in SHAPE_SETTINGS}
        X, y = make_shape(source, settings.n, random_state=seed, **form)
        X_test, y_test = make_shape(source, TEST_ROWS, random_state=seed + TEST_SEED_OFFSET, **form)
        prior, best = settings.class_prior, partial(true_log_odds, source, **form)
    options = {"replace": settings.replace, "nested": settings.nested, "regions": settings.regions}
    simulation = Simulation(
        settings.strategy, settings.kappa, settings.pi, settings.negatives, options=options
    )
    sample = simulation.sample(X, y, seed, true_prior=prior)
    if settings.shape in SHAPES:
        sample = replace(sample, ceiling="curve" if source.curved else "line")
    sample = replace(sample, X_test=X_test, y_test=y_test, best_rule=best)
    sample = with_alternative_truth(sample, settings.world)
    axis = check_choice("axis", settings.axis, ("none", *AXES))
    knowledge = replace(
        sample.knowledge,
        prior_for_all=settings.tell_prior,
        propensity_columns=[AXES.index(axis)] if axis in AXES else (),
        review=_review(settings, sample),
    )
    return replace(sample, knowledge=knowledge)


def _supervised_log_odds(table: TablePoints, n: int, seed: int, points: Array) -> Array:
    """A table has no known ideal rule, so the supervised ceiling takes its place."""
    if (model := table.ceilings.get((n, seed))) is None:
        X, y = table.split(n, seed)[:2]
        table.ceilings.clear()
        table.ceilings[n, seed] = model = fit_oracle(Sample(X=X, s=y, y=y, seed=seed))
    return model.decision_function(points)


def _review(settings: SceneSettings, sample: Sample) -> Review | None:
    """A review that reveals the true classes of the random checks and of the clicked points."""
    assert sample.y is not None
    known = sample.knowledge.negatives
    unlabeled = sample.s == 0 if known is None else (sample.s == 0) & ~known
    if not (settings.checks or settings.clicks) or not unlabeled.any():
        return None
    review = Review(sample.s == 1, unlabeled)
    if checks := check_count("checks", settings.checks, 0):
        drawn = _random_checks(settings.without_knowledge(), max(checks, MOST_CHECKS)).first(checks)
        review = drawn.answered(sample.y[drawn.rows])
    left, rows = unlabeled & ~review.checked & (np.arange(len(unlabeled)) < SHOWN_ROWS), []
    for place in settings.clicks[: left.sum()]:
        rows.append(int(np.argmin(np.where(left, np.hypot(*(sample.X - place).T), np.inf))))
        left[rows[-1]] = False
    return review.with_chosen(rows, sample.y[rows])


@cache_unless_uploaded(64)  # drawing a review grows trees, and serves any number of checks
def _random_checks(settings: SceneSettings, n: int) -> ReviewSample:
    sample = draw_sample(settings)
    return draw_review(sample.X, sample.s, n, settings.seed, negatives=sample.knowledge.negatives)


def with_prior_known(sample: Sample, true_prior: bool) -> Sample:
    """Unless ``true_prior`` or ``tell_prior`` is set, hide the prior so that it is estimated."""
    if true_prior or sample.knowledge.prior_for_all:
        return sample
    return replace(sample, knowledge=replace(sample.knowledge, true_prior=None))


def make_scene(settings: SceneSettings) -> Scene:
    """Draw a sample, and work out what pictures of it need.

    Examples
    --------
    >>> pucore.make_scene(pucore.SceneSettings(n=200)).X.shape
    (200, 2)
    """
    sample, plane = draw_sample(settings), _plane_for(settings)
    assert sample.best_rule and sample.labeling and sample.X_test is not None
    X, y = (sample.X, sample.y) if settings.real else (sample.X_test, sample.y_test)
    return Scene(
        **vars(sample),
        settings=settings,
        plane=plane,
        ideal=plane.grid(sample.best_rule(plane.points)),
        eta=plane.grid(sample.labeling.eta_at(plane.points)),
        presence=plane.presence(X, y),
    )


def fit_scene(scene: Scene, name: str, *, true_prior: bool = True, **options: Any) -> SceneFit:
    """Run a trial of a method of the registry, or of "oracle". A failure is returned, not raised.

    A method that needs the prior gets the true one, as in the paper, unless ``true_prior`` is
    False. ``options`` go to ``make_method``.

    Examples
    --------
    >>> scene = pucore.make_scene(pucore.SceneSettings(n=200))
    >>> pucore.fit_scene(scene, "lbe-lf").accuracy > 0.9
    True
    """
    if name != ORACLE:
        find_method(name).build(**options)  # a misspelling is the caller's mistake, and is raised
    return _with_grids(run_trial(name, with_prior_known(scene, true_prior), **options), scene.plane)


def fit_settings(settings: SceneSettings, *names: str, **options: Any) -> list[SceneFit]:
    """``fit_scene`` of each method, for a process that does not have the scene."""
    scene = make_scene(settings)
    return [fit_scene(scene, name, **options) for name in names]


def mirrored_fit(scene: Scene, fit: SceneFit) -> SceneFit:
    """An LBE fit with h and η swapped, which explains the labels exactly as well."""
    model = fit.model.mirrored()
    other = Fit(f"{fit.name}-mirrored", "Its mirror", model, model.class_prior_, fit.told_prior)
    return _with_grids(score_fit(other, scene), scene.plane)


def _with_grids(fit: Fit, plane: Plane) -> SceneFit:
    kept, model = vars(replace(fit, held_out=None)), fit.model  # kept small, for the caches
    if fit.error:
        return SceneFit(**kept)
    has_eta = hasattr(model, "predict_propensity")
    return SceneFit(
        **kept,
        score=plane.grid(model.decision_function(plane.points)),
        eta=plane.grid(model.predict_propensity(plane.points)) if has_eta else None,
    )


def _plane_for(settings: SceneSettings) -> Plane:
    """The area to show. It ignores the sample and the labels, so that the axes hold still."""
    if isinstance(source := settings.source, TablePoints):
        axes = f"x₁: {source.axes[0]}", f"x₂: {source.axes[1]}"
        return Plane(HALF_WIDTH, axes=axes, units=source.units)
    skeleton = np.abs(np.vstack([source.positive, source.negative])).max(axis=0)
    reach = skeleton * settings.separation / PAPER_SEPARATION
    if settings.shape != "painted":  # a painting keeps the frame that it was painted in
        reach += 2.8 * source.noise * np.sqrt(settings.variance)
    return Plane(float(max(HALF_WIDTH, reach[0], reach[1] / 0.75)))
