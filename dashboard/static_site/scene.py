"""One of Explore's scenes as a static page, over a grid of its chosen controls."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

from dashboard.control import Control, choice
from dashboard.frame import PageFrame, PanelGroup
from dashboard.links import View, read_query
from dashboard.resources import markdown_html, render
from dashboard.static_site.files import SitePage, front_page, picture_script
from dashboard.views.explore import challenge, story
from dashboard.views.explore.controls import all_controls
from dashboard.views.explore.fits import UncachedFits, ViewFits
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.data.real_points import REAL_POINTS
from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.experiments.scene import AXES, SHAPE_SETTINGS
from pucore.experiments.sweep.cost import duration, fit_seconds
from pucore.experiments.sweep.plan import SWEPT_STRATEGIES
from pucore.experiments.trial import method_title
from pucore.reports.scene import source_note

MOST_SETTINGS = 1000
_DRAWING_SECONDS = 0.12  # on average, as some settings need their plausible fits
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
    "axis": ("none", *AXES),
    "checks": (0, 5, 10, 20, 50, 100),
} | dict.fromkeys(("published", "estimate_prior", "tell_prior"), (False, True))


def embedding_html(address: str) -> str:
    return (
        f'<iframe src="{html.escape(address)}" title="pucore" width="100%" height="720"></iframe>'
    )


def scene_picture(fits: ViewFits) -> dict[str, Any]:
    """What the page shows at one setting: the challenge if that is the tab, else the story."""
    frame = story.story_frame(fits, offering=False)
    if fits.view.tab == "learn":
        return frame.data() | {"challenge": challenge.challenge_data(fits)}
    source = PanelGroup("source", html=render("aside", source_note(fits.view.settings)))
    return replace(frame, sections=[*frame.sections, source]).data()


def _control(name: str, values: Sequence[Any], first: Any) -> Control:
    """Explore's own control, with fewer values."""
    control, values = all_controls()[name], list(dict.fromkeys([*values, first]))
    if control.titles:
        control = replace(control, titles=list(map(control.title_of, values)))
    elif control.kind != "switch":
        control, values = replace(control, kind="slider"), sorted(values)
    return replace(control, values=values, default=first, fold="", notes=(), also={})


def scene_page(view: View, name: str = "scene", grid: Mapping[str, Any] = _GRID) -> SitePage:
    """The story, or the challenge if that is the view's tab. ``grid`` has each control's values."""
    tab = "learn" if view.tab == "learn" else "story"
    values = view.values() | {"tab": tab}
    fixed = view.settings.real and "shape" not in view.controls
    idle = ("methods", *(SHAPE_SETTINGS if fixed else ()))  # the methods are only hidden or shown
    controls = [_control(n, grid[n], values[n]) for n in view.controls if n not in idle]

    def picture(**changes: Any) -> dict[str, Any]:
        other = View.of(values | changes)
        uploaded = view.settings.uploaded if other.settings.shape == "uploaded" else None
        try:
            return scene_picture(UncachedFits(other.with_settings(uploaded=uploaded)))
        except InputError as error:
            return PageFrame(str(error)).data()

    texts: dict[str, Any] = {"question": "Learning when only some positives are labeled"}
    if view.tab == "learn":
        texts = {"question": "Be the learner", "setup": markdown_html(challenge.TASK)}
    filters = []
    if tab == "story" and "methods" in view.controls and view.methods:
        titles = {method: method_title(method) for method in view.methods}
        filters.append(
            replace(choice("methods", "Methods", titles, "checks"), default=view.methods)
        )
    return SitePage(name, name.capitalize(), texts, controls, picture, filters)


class SceneExport:
    """A scene's page, with its size and time estimated from the one setting in ``fits``."""

    def __init__(self, fits: ViewFits) -> None:
        view = fits.view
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
        seconds = fit_seconds([*view.fitted_methods, "naive", "oracle"], len(fits.scene.y))
        self.seconds = page.size * (seconds + _DRAWING_SECONDS)
        script = picture_script("", scene_picture(fits))
        size = page.size * len(script) + len(front_page(self.pages))
        self.cost = (
            f"{counted(page.size, 'setting')}, about {max(size / 1e6, 0.1):.1f} MB; "
            f"{duration(self.seconds)}."
        )


def linked_export(link: str) -> SceneExport:
    """The export of the scene that an address of Explore shows, with its presenter's controls."""
    parts = urlsplit(link if "?" in link or "=" not in link else f"?{link}")
    query, page = parse_qs(parts.query), parts.path.rstrip("/").rpartition("/")[2]
    view = read_query(query)
    bare = not query and (parts.scheme or link in ("/", "/?"))
    has_settings = query.keys() & {"v", *view.values()}
    if page in ("lessons", "study", "your-data") or not (bare or has_settings):
        raise InputError(f"{link!r} is not a link to Explore. Copy one from its tab Take it away.")
    if view.settings.shape == "uploaded":
        raise InputError(
            "A link does not hold an uploaded table. Build its page under Take it away."
        )
    return SceneExport(UncachedFits(view))
