"""An experiment in the plane: settings, the data that they give, and each method's fit to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from pucore._core.arrays import Array
from pucore._core.errors import check_choice, check_count
from pucore.data.labeling import Labeling
from pucore.data.shapes import PAPER_SEPARATION, SHAPES, make_shape, true_log_odds
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.trial import Fit, run_trial, score_fit
from pucore.methods.naming import find_method, known_method
from pucore.review.drawing import ReviewSample, draw_review
from pucore.review.verdicts import Review

TEST_ROWS = 5000
SHOWN_ROWS = 2000  # more points would only hide each other; the rows are in random order
TEST_SEED_OFFSET = 1_000_000

MOST_CHECKS = 100
AXES = ("x1", "x2")

SampleT = TypeVar("SampleT", bound=Sample)
Point = tuple[float, float]
Polygon = tuple[Point, ...]


@dataclass(frozen=True)
class SceneSettings:
    """All that decides a scene.

    Attributes
    ----------
    negatives : the share of negatives that PUbN gets to know.
    tell_prior : every method that can use the prior is told it.
    axis : "x1" or "x2", if the methods are told that only this axis affects labeling.
    checks : the number of random unlabeled points whose class is revealed.
    clicks : places at each of which the nearest unlabeled point is revealed too.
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

    def unknowing(self) -> "SceneSettings":
        """The same points and labels, with nothing more known."""
        return replace(self, tell_prior=False, axis="none", checks=0, clicks=())

    def as_seen_by(self, name: str) -> "SceneSettings":
        """Without the knowledge that a method has no use for, which cannot change its fit."""
        seen, method = self.unknowing(), known_method(name)
        if method and method.uses_prior:
            seen = replace(seen, tell_prior=self.tell_prior)
        if method and method.accepts("propensity_columns"):
            seen = replace(seen, axis=self.axis)
        if method and method.takes_review:
            seen = replace(seen, checks=self.checks, clicks=self.clicks)
        return seen


@dataclass(frozen=True)
class Plane:
    """The 4:3 window around the origin that pictures show, and a grid over it."""

    half_width: float
    columns: int = 64

    @property
    def half_height(self) -> float:
        return 0.75 * self.half_width

    @cached_property
    def x1(self) -> Array:
        return np.linspace(-self.half_width, self.half_width, self.columns + 1)

    @cached_property
    def x2(self) -> Array:
        return np.linspace(-self.half_height, self.half_height, self.columns * 3 // 4 + 1)

    @cached_property
    def points(self) -> Array:
        return np.column_stack([axis.ravel() for axis in np.meshgrid(self.x1, self.x2)])

    def grid(self, values: Array) -> Array:
        """Arrange one value for each of ``points`` in rows of rising x₂."""
        return values.reshape(len(self.x2), len(self.x1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Sample):
    """A sample of a shape, with the truth laid out on the plane's grid.

    ``ideal`` holds the exact log-odds of y=1. ``presence`` runs from 0 where no positives live
    to 1 among them, the only place where η has a meaning.
    """

    y: Array = field()
    labeling: Labeling = field()
    X_test: Array = field()
    y_test: Array = field()
    settings: SceneSettings
    plane: Plane
    ideal: Array
    eta: Array
    presence: Array

    @property
    def known_negatives(self) -> Array:
        known = self.knowledge.negatives
        return np.zeros(len(self.s), dtype=bool) if known is None else known

    @cached_property
    def ideal_accuracy(self) -> float:
        return ideal_accuracy(self.settings, self)

    @property
    def checked(self) -> Array:
        review = self.knowledge.review
        return np.zeros(len(self.s), dtype=bool) if review is None else review.checked

    def true_posterior(self, points: Array) -> Array:
        """The exact h at any points."""
        return expit(true_log_odds(X=points, **_distribution(self.settings)))


@dataclass(frozen=True, eq=False)
class SceneFit(Fit):
    """A fit with its ``score`` (above 0 means positive) and its ``eta`` on the plane's grid."""

    score: Array | None = None
    eta: Array | None = None


def draw_sample(settings: SceneSettings) -> Sample:
    """Draw the rows, their labels, and fresh rows to test on."""
    seed, distribution = check_count("seed", settings.seed, 0), _distribution(settings)
    X, y = make_shape(n=settings.n, random_state=seed, **distribution)
    X_test, y_test = make_shape(n=TEST_ROWS, random_state=seed + TEST_SEED_OFFSET, **distribution)
    options = {"replace": settings.replace, "regions": settings.regions}
    simulation = Simulation(
        settings.strategy, settings.kappa, settings.pi, settings.negatives, options=options
    )
    sample = simulation.sample(X, y, seed, true_prior=settings.class_prior)
    axis = check_choice("axis", settings.axis, ("none", *AXES))
    knowledge = replace(
        sample.knowledge,
        prior_for_all=settings.tell_prior,
        propensity_columns=[AXES.index(axis)] if axis in AXES else (),
        review=_review(settings, sample),
    )
    ceiling = "curve" if SHAPES[settings.shape].curved else "line"
    return replace(sample, knowledge=knowledge, ceiling=ceiling, X_test=X_test, y_test=y_test)


def _review(settings: SceneSettings, sample: Sample) -> Review | None:
    """The true classes of the random points and of the clicked ones."""
    assert sample.y is not None
    known = sample.knowledge.negatives
    unlabeled = sample.s == 0 if known is None else (sample.s == 0) & ~known
    if not (settings.checks or settings.clicks) or not unlabeled.any():
        return None
    review = Review(sample.s == 1, unlabeled)
    if checks := check_count("checks", settings.checks, 0):
        drawn = _order(settings.unknowing(), max(checks, MOST_CHECKS)).first(checks)
        review = drawn.answered(sample.y[drawn.rows])
    left, rows = unlabeled & ~review.checked & (np.arange(len(unlabeled)) < SHOWN_ROWS), []
    for place in settings.clicks[: left.sum()]:
        rows.append(int(np.argmin(np.where(left, np.hypot(*(sample.X - place).T), np.inf))))
        left[rows[-1]] = False
    return review.with_chosen(rows, sample.y[rows])


@lru_cache(maxsize=64)  # the design grows trees, and is the same for any number of checks
def _order(settings: SceneSettings, n: int) -> ReviewSample:
    sample = draw_sample(settings)
    return draw_review(sample.X, sample.s, n, settings.seed, negatives=sample.knowledge.negatives)


def ideal_accuracy(settings: SceneSettings, sample: Sample) -> float:
    """That of the Bayes rule on the sample's test points, which no method can expect to beat."""
    assert sample.X_test is not None
    log_odds = true_log_odds(X=sample.X_test, **_distribution(settings))
    return float(np.mean((log_odds > 0) == sample.y_test))


def told(sample: SampleT, true_prior: bool) -> SampleT:
    """Without ``true_prior``, methods that need the prior must estimate it, unless all know it."""
    if true_prior or sample.knowledge.prior_for_all:
        return sample
    return replace(sample, knowledge=replace(sample.knowledge, true_prior=None))


def make_scene(settings: SceneSettings) -> Scene:
    """Draw a sample, and work out what pictures of it need."""
    sample, plane = vars(draw_sample(settings)), _window(settings)
    return Scene(
        **sample,
        settings=settings,
        plane=plane,
        ideal=plane.grid(true_log_odds(X=plane.points, **_distribution(settings))),
        eta=plane.grid(sample["labeling"].eta_at(plane.points)),
        presence=_presence(plane, sample["X_test"][sample["y_test"] == 1]),
    )


def fit_scene(scene: Scene, name: str, *, true_prior: bool = True, **options: Any) -> SceneFit:
    """Run a trial of a method of the registry, or of "oracle". A failure is returned, not raised.

    A method that needs the prior gets the true one, as in the paper, unless ``true_prior`` is
    False. ``options`` go to ``make_method``.
    """
    if name != ORACLE:
        find_method(name).build(**options)  # a misspelling is the caller's mistake, and is raised
    return _on_plane(run_trial(name, told(scene, true_prior), **options), scene.plane)


def fit_settings(settings: SceneSettings, *names: str, **options: Any) -> list[SceneFit]:
    """``fit_scene`` of each method, for a process that does not have the scene."""
    scene = make_scene(settings)
    return [fit_scene(scene, name, **options) for name in names]


def mirror(scene: Scene, fit: SceneFit) -> SceneFit:
    """The other reading of an LBE fit, in which h and η have traded places."""
    model = fit.model.mirrored()
    other = Fit(f"{fit.name}-mirrored", "Its mirror", model, model.class_prior_, fit.told_prior)
    return _on_plane(score_fit(other, scene), scene.plane)


def _on_plane(fit: Fit, plane: Plane) -> SceneFit:
    fields, model = vars(replace(fit, held_out=None)), fit.model  # hundreds get cached
    if fit.error:
        return SceneFit(**fields)
    has_eta = hasattr(model, "predict_propensity")
    return SceneFit(
        **fields,
        score=plane.grid(model.decision_function(plane.points)),
        eta=plane.grid(model.predict_propensity(plane.points)) if has_eta else None,
    )


def _distribution(settings: SceneSettings) -> dict[str, Any]:
    names = ("shape", "variance", "separation", "class_prior")
    return {name: getattr(settings, name) for name in names}


def _window(settings: SceneSettings) -> Plane:
    """Depends on the distribution and not on the sample, so that the axes hold still."""
    shape = SHAPES[settings.shape]
    skeleton = np.abs(np.vstack([shape.positive, shape.negative])).max(axis=0)
    reach = skeleton * settings.separation / PAPER_SEPARATION
    reach += 2.8 * shape.noise * np.sqrt(settings.variance)
    return Plane(float(max(6, np.ceil(reach[0]), np.ceil(reach[1] / 0.75))))


def _presence(plane: Plane, positives: Array) -> Array:
    edges = [np.r_[-np.inf, (axis[1:] + axis[:-1]) / 2, np.inf] for axis in (plane.x2, plane.x1)]
    density = gaussian_filter(np.histogramdd(positives[:, ::-1], edges)[0], 2.0)
    return np.clip(density / (0.2 * density.max()), 0, 1)
