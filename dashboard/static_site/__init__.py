"""Writes the lessons or a scene as a static site: each setting of the controls is precomputed."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from dashboard.links import read_query
from dashboard.static_site.course import course_pages
from dashboard.static_site.files import OnProgress, write_site
from dashboard.static_site.scene import SceneExport
from dashboard.views.explore.results import UnsharedResults
from pucore._core.errors import InputError


def export_lessons(folder: Path, progress: OnProgress = lambda done, total: None) -> Path:
    """Write the site, and return its front page."""
    return write_site(course_pages(), folder, progress)


def linked_export(link: str) -> SceneExport:
    """The export of the scene that an address of Explore shows, with its presenter's controls."""
    parts = urlsplit(link if "?" in link or "=" not in link else f"?{link}")
    query, page = parse_qs(parts.query), parts.path.rstrip("/").rpartition("/")[2]
    view = read_query(query)
    bare = not query and (parts.scheme or link in ("/", "/?"))
    if page in ("lessons", "study", "your-data") or not (
        bare or query.keys() & {"v", *view.values()}
    ):
        raise InputError(f"{link!r} is not a link to Explore. Copy one from its tab Take it away.")
    if view.settings.shape == "uploaded":
        raise InputError(
            "A link does not hold an uploaded table. Build its page under Take it away."
        )
    return SceneExport(UnsharedResults(view))
