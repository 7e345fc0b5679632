"""An experiment in the plane: settings, the data that they give, and each method's fit to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from pucore.arrays import Array
from pucore.data.labeling import Labeling, label_negatives, label_positives
from pucore.data.shapes import PAPER_SEPARATION, SHAPES, make_shape, true_log_odds
from pucore.data.strategies import Field, fitted_log_odds
from pucore.errors import check_choice, check_count
from pucore.evaluation.metrics import classification_metrics, eta_error
from pucore.methods.base import FitWarning
from pucore.methods.naive import NaiveClassifier
from pucore.methods.registry import METHODS, make_method

TEST_ROWS = 5000
TEST_SEED_OFFSET = 1_000_000
ORACLE = "oracle"

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Settings:
    """All that decides a scene. ``negatives`` is the share of negatives that PUbN gets to know."""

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


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows to learn from, their labels, and fresh rows to test on."""

    settings: Settings
    X: Array
    y: Array
    labeling: Labeling
    X_test: Array
    y_test: Array


@dataclass(frozen=True, eq=False)
class Scene(Sample):
    """A sample with the truth laid out on the plane's grid.

    ``ideal`` holds the exact log-odds of y=1. ``presence`` runs from 0 where no positives live
    to 1 among them, the only place where η has a meaning.
    """

    known_negatives: Array
    plane: Plane
    ideal: Array
    eta: Array
    presence: Array

    def true_posterior(self, points: Array) -> Array:
        """The exact h at any points."""
        return expit(true_log_odds(X=points, **_distribution(self.settings)))


@dataclass(frozen=True, eq=False)
class Fit:
    """One method's result in a scene. A failed fit has an ``error`` and no numbers.

    ``metrics`` come from the test sample. ``score`` (above 0 means positive) and ``eta`` lie on
    the plane's grid. ``told_prior`` says that the method was given the true prior.
    """

    name: str
    title: str
    model: Any = None
    metrics: dict[str, float] = field(default_factory=dict)
    class_prior: float | None = None
    told_prior: bool = False
    eta_error: float | None = None
    score: Array | None = None
    eta: Array | None = None
    warnings: tuple[FitWarning, ...] = ()
    error: str | None = None

    @property
    def accuracy(self) -> float:
        return self.metrics.get("accuracy", np.nan)


def _distribution(settings: Settings) -> dict[str, Any]:
    names = ("shape", "variance", "separation", "class_prior")
    return {name: getattr(settings, name) for name in names}


def _window(settings: Settings) -> Plane:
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


def draw_sample(settings: Settings) -> Sample:
    """Draw the data and the labels."""
    seed, distribution = check_count("seed", settings.seed, 0), _distribution(settings)
    X, y = make_shape(n=settings.n, random_state=seed, **distribution)
    X_test, y_test = make_shape(n=TEST_ROWS, random_state=seed + TEST_SEED_OFFSET, **distribution)
    labeling = label_positives(
        X,
        y,
        settings.strategy,
        settings.kappa,
        settings.pi,
        seed,
        replace=settings.replace,
        regions=settings.regions,
    )
    return Sample(settings, X, y, labeling, X_test, y_test)


def make_scene(settings: Settings) -> Scene:
    """Draw a sample, and work out what pictures of it need."""
    sample, plane = draw_sample(settings), _window(settings)
    return Scene(
        **vars(sample),
        known_negatives=label_negatives(
            sample.X, sample.y, settings.negatives, settings.kappa, settings.seed
        ),
        plane=plane,
        ideal=plane.grid(true_log_odds(X=plane.points, **_distribution(settings))),
        eta=plane.grid(sample.labeling.eta_at(plane.points)),
        presence=_presence(plane, sample.X_test[sample.y_test == 1]),
    )


def assess(scene: Scene, name: str, title: str, model: Any, *, told_prior: bool = False) -> Fit:
    """Score any model that was fitted to the scene's labels against the truth."""
    plane, has_eta = scene.plane, hasattr(model, "predict_propensity")
    return Fit(
        name=name,
        title=title,
        model=model,
        metrics=classification_metrics(scene.y_test, model.predict_proba(scene.X_test)[:, 1]),
        class_prior=float(model.class_prior_),
        told_prior=told_prior,
        eta_error=(
            eta_error(scene.y, scene.labeling.eta, model.predict_propensity(scene.X))
            if has_eta
            else None
        ),
        score=plane.grid(model.decision_function(plane.points)),
        eta=plane.grid(model.predict_propensity(plane.points)) if has_eta else None,
        warnings=tuple(model.warnings_),
    )


def oracle_log_odds(shape: str, X: Array, y: Array) -> Field:
    """The supervised ceiling: a model that suits the shape, fitted to the true classes."""
    if shape == "gaussians":
        return NaiveClassifier().fit(X, y).decision_function
    return fitted_log_odds(X, y)


def _fit_oracle(scene: Scene) -> Fit:
    log_odds = oracle_log_odds(scene.settings.shape, scene.X, scene.y)
    return Fit(
        name=ORACLE,
        title="Supervised ceiling",
        metrics=classification_metrics(scene.y_test, expit(log_odds(scene.X_test))),
        class_prior=float(scene.y.mean()),
        score=scene.plane.grid(log_odds(scene.plane.points)),
    )


def fit_method(scene: Scene, name: str, *, true_prior: bool = True, **options: Any) -> Fit:
    """Fit a method of the registry, or "oracle", the ceiling that sees every true class.

    A method that needs the prior gets the true one, as in the paper, unless ``true_prior`` is
    False. ``options`` go to ``make_method``. A failure is returned, not raised.
    """
    if name == ORACLE:
        return _fit_oracle(scene)
    method, settings = METHODS[check_choice("method", name, METHODS)], scene.settings
    if true_prior and method.needs_prior:
        options = {"class_prior": settings.class_prior, **options}
    model = make_method(name, random_state=settings.seed, **options)
    wants_negatives = settings.negatives > 0 and method.takes_negatives
    extras = {"negatives": scene.known_negatives} if wants_negatives else {}
    try:
        model.fit(scene.X, scene.labeling.s, **extras)
        return assess(scene, name, method.title, model, told_prior=model.class_prior is not None)
    except Exception as error:
        return Fit(name, method.title, error=str(error) or type(error).__name__)


def mirror(scene: Scene, fit: Fit) -> Fit:
    """The other reading of an LBE fit, in which h and η have traded places."""
    other = assess(scene, f"{fit.name}-mirrored", "Its mirror", fit.model.mirrored())
    return replace(other, told_prior=fit.told_prior)
