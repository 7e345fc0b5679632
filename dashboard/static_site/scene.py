"""One of Explore's scenes as a static page, over a grid of its chosen controls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

from dashboard.links import View
from dashboard.static_site.files import SiteControl, SitePage, as_html, front_page, packed, shown
from dashboard.views.explore import learn, story
from dashboard.views.explore.controls import LABELS, MENUS, OF_SHAPES_ONLY
from dashboard.views.explore.results import Results, UnsharedResults
from dashboard.views.explore.table import scores_html
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.data.points import REAL_POINTS
from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.experiments.sweep.cost import duration, fit_seconds
from pucore.experiments.sweep.plan import SWEPT_STRATEGIES
from pucore.experiments.trial import method_title
from pucore.reports.scene import about_source

MOST_SETTINGS = 1000
_DRAWING_SECONDS = 0.05
# The values that a control gets, besides the scene's own.
_GRID: Mapping[str, Sequence[Any]] = {
    "strategy": SWEPT_STRATEGIES,
    "kappa": (0.0, 1.0, 2.0, 5.0, 10.0, 20.0),
    "pi": (0.0, 0.2, 0.4, 0.6, 0.8, 0.95),
    "shape": (*SHAPES, *REAL_POINTS),
    "n": (200, 500, 1000, 2000),
    "variance": (0.5, 1.0, 2.0, 4.0),
    "separation": (1.0, 2.0, 3.0, 4.0, PAPER_SEPARATION, 7.0),
    "class_prior": (0.1, 0.3, 0.5, 0.7, 0.9),
    "seed": (0, 1, 2, 3, 4),
    "axis": tuple(MENUS["axis"]),
    "checks": (0, 5, 10, 20, 50, 100),
} | dict.fromkeys(("published", "estimate_prior", "tell_prior"), (False, True))


def story_picture(results: Results) -> dict[str, Any]:
    *steps, scores = story.headings(results.view.settings, len(results.scene.y_test))
    groups = story.opening_panels, story.eta_panels, story.boundary_panels
    source = f'<p class="pu-aside">{escape(about_source(results.view.settings))}</p>'
    return shown(
        story.verdict(results),
        [(heading, panels(results)) for heading, panels in zip(steps, groups, strict=True)],
        html=scores + scores_html(results) + source,
    )


def challenge_picture(results: Results) -> dict[str, Any]:
    groups = [("", story.boundary_panels(results))]
    return shown("", groups, challenge=learn.challenge_of(results))


def _picture(results: Results) -> dict[str, Any]:
    return (challenge_picture if results.view.tab == "learn" else story_picture)(results)


def _control(name: str, values: Sequence[Any], first: Any) -> SiteControl:
    values, titles = list(dict.fromkeys([*values, first])), None
    if name in MENUS:
        titles = [MENUS[name][value] for value in values]
    elif isinstance(first, bool):
        titles = ["No", "Yes"]
    return SiteControl(name, LABELS[name], values if titles else sorted(values), first, titles)


def scene_page(view: View, name: str = "scene", grid: Mapping[str, Any] = _GRID) -> SitePage:
    """The story, or the challenge if that is the view's tab. ``grid`` has each control's values."""
    values, fixed = view.values(), view.settings.real and "shape" not in view.controls
    idle = ("methods", *(OF_SHAPES_ONLY if fixed else ()))  # the methods are only hidden or shown
    controls = [_control(n, grid[n], values[n]) for n in view.controls if n not in idle]

    def picture(**changes: Any) -> dict[str, Any]:
        other = View.of(values | changes)
        uploaded = view.settings.uploaded if other.settings.shape == "uploaded" else None
        other = replace(other, settings=replace(other.settings, uploaded=uploaded))
        try:
            return _picture(UnsharedResults(other))
        except InputError as error:
            return shown(str(error))

    texts: dict[str, Any] = {"question": "Learning when only some positives are labeled"}
    if view.tab == "learn":
        texts = {"question": "Be the learner", "setup": as_html(learn.TASK)}
    elif "methods" in view.controls:
        texts["methods"] = [(method, method_title(method)) for method in view.methods]
    return SitePage(name, name.capitalize(), texts, controls, picture)


class SceneExport:
    """A scene's page and its cost, which the ``results`` of the scene itself give a measure of."""

    def __init__(self, results: Results) -> None:
        view = results.view
        self.pages = [page := scene_page(view)]
        if page.size > MOST_SETTINGS:
            raise InputError(
                f"Those controls have {page.size:,} settings together, and a page may have "
                f"{MOST_SETTINGS:,}. Keep fewer controls."
            )
        settings = view.settings
        self.about = (
            f"It shows the {'challenge' if view.tab == 'learn' else 'story'} for "
            f"shape={settings.shape}, strategy={settings.strategy}, kappa={settings.kappa:g} and "
            f"pi={settings.pi:g}, with the methods {', '.join(view.fitted_methods) or 'left out'}."
        )
        fits = fit_seconds([*view.fitted_methods, "naive", "oracle"], len(results.scene.y))
        self.seconds = page.size * (fits + _DRAWING_SECONDS)
        size = page.size * len(packed("", _picture(results))) + len(front_page(self.pages))
        self.cost = (
            f"{counted(page.size, 'setting')}, about {max(size / 1e6, 0.1):.1f} MB; "
            f"{duration(self.seconds)}."
        )
