"""What a page shows at one setting of its controls. ``assets/frames.js`` paints it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dashboard.resources import markdown_html
from dashboard.widget_state import Query
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import Panel


@dataclass(frozen=True)
class PanelGroup:
    """A grid of ``panels`` under some ``html``."""

    key: str
    panels: Sequence[Panel] = ()
    html: str = ""


@dataclass(frozen=True)
class Offer:
    """A button that makes its ``moves`` one after another, or a link, or else a line of text."""

    label: str
    moves: Sequence[Query] = ()
    href: str = ""
    primary: bool = False


@dataclass(frozen=True)
class PageFrame:
    """A ``sentence`` of Markdown over sections of pictures.

    ``waiting`` holds the slow jobs whose results it lacks, the most wanted first.
    """

    sentence: str
    sections: Sequence[PanelGroup] = ()
    offers: Sequence[Offer] = ()
    waiting: Sequence[Callable[[], object]] = ()

    def data(self) -> dict[str, Any]:
        sections = [canvas_data(s.panels) | {"key": s.key, "html": s.html} for s in self.sections]
        return {
            "sentence": markdown_html(self.sentence),
            "sections": sections,
            "offers": [vars(offer) for offer in self.offers],
            "waiting": bool(self.waiting),
        }
