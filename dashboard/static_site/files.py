"""The files of a static site: one front page, and a small script for each setting's pictures.

A page opened from a folder may neither fetch nor import. So the drawing code is set into the page,
and a setting's pictures are a plain script that it loads when that setting is shown.
"""

import base64
import gzip
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import product
from math import prod
from pathlib import Path
from string import Template
from typing import Any, TypeAlias

from dashboard.styles import read_asset, read_config
from pucore._core.errors import InputError
from pucore._core.files import check_outputs, write_file
from pucore.plots.panels import Panel, as_cards, shared_legend
from pucore.plots.style import INK

OnProgress: TypeAlias = Callable[[int, int], object]

FRONT, _PICTURES = "index.html", "pucore-pictures"
_MARK = '<meta name="generator" content="pucore">'
_INLINE = {r"\*\*(.+?)\*\*": r"<strong>\1</strong>", r"`(.+?)`": r"<code>\1</code>"}
_SCRIPTS = ("drawing", "cards", "pad", "challenge", "site")
_STYLES = ("page", "story", "lessons", "site")


@dataclass(frozen=True)
class SiteControl:
    """It opens at ``first``. With a title for each value it is a choice, and otherwise a slider."""

    name: str
    label: str
    values: Sequence[Any]
    first: Any
    titles: Sequence[str] | None = None


@dataclass(frozen=True)
class SitePage:
    """``texts`` holds HTML for the parts of ``assets/site.html``, under their ids.

    ``picture`` takes each control's value by name, and gives what :func:`shown` does.
    """

    name: str
    tab: str
    texts: Mapping[str, Any]
    controls: Sequence[SiteControl] = ()
    picture: Callable[..., Mapping[str, Any]] | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return prod(len(control.values) for control in self.controls) if self.picture else 0


def as_html(markdown: str) -> str:
    """The site's texts use only bold type and code."""
    text = escape(markdown, quote=False)
    for pattern, tags in _INLINE.items():
        text = re.sub(pattern, tags, text)
    return text


def shown(
    sentence: str, groups: Sequence[tuple[str, Sequence[Panel]]] = (), **more: Any
) -> dict[str, Any]:
    """What one setting shows: a sentence, and groups of panels, each under some HTML."""
    sources: dict[str, int] = {}
    cards = [
        {"heading": heading, "panels": as_cards(panels, sources), "legend": shared_legend(panels)}
        for heading, panels in groups
    ]
    return {"sentence": as_html(sentence), "groups": cards, "sources": list(sources), **more}


def packed(name: str, picture: Mapping[str, Any]) -> bytes:
    """A script that hands a picture to the page. It is compressed, since few hosts would do it."""
    small = gzip.compress(json.dumps(picture, separators=(",", ":")).encode(), mtime=0)
    return f'pucorePictures["{name}"] = "{base64.b64encode(small).decode()}";'.encode()


def site_files(pages: Sequence[SitePage], progress: OnProgress) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content, the front page last. The last control varies fastest."""
    done, total = 0, sum(page.size for page in pages)
    for page in pages:
        settings = product(*([(c.name, value) for value in c.values] for c in page.controls))
        for number, values in enumerate(settings if page.picture else ()):
            assert page.picture is not None
            progress(done, total)
            name, done = f"{page.name}-{number}", done + 1
            yield f"{_PICTURES}/{name}.js", packed(name, page.picture(**dict(values)))
    progress(total, total)
    yield FRONT, front_page(pages)


def check_folder(folder: Path) -> None:
    front = folder / FRONT
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder")
    if front.is_file() and _MARK.encode() not in front.read_bytes():
        raise InputError(f"{front} exists, and is not an export of pucore. Name another folder")
    (folder / _PICTURES).mkdir(parents=True, exist_ok=True)
    check_outputs([front])


def write_site(pages: Sequence[SitePage], folder: Path, progress: OnProgress) -> Path:
    """Returns the front page. An earlier export is replaced only once the new one is computed."""
    check_folder(folder)
    files = dict(site_files(pages, progress))
    for earlier in (*folder.glob(f"{_PICTURES}/*.js"), *folder.glob("pucore-lesson-*.js")):
        earlier.unlink()
    for path, content in files.items():
        write_file(folder / path, content)
    return folder / FRONT


def _colours() -> str:
    """The dashboard's two themes, under the names that its style sheets use."""
    theme = read_config()["theme"]
    kinds = ("primary", "link", "text", "background", "border")
    light, dark = (
        "".join(f"--st-{kind}-color:{theme[mode][f'{kind}Color']};" for kind in kinds)
        for mode in ("light", "dark")
    )
    return f":root{{{light}}} @media (prefers-color-scheme: dark) {{ :root{{{dark}}} }}"


def front_page(pages: Sequence[SitePage]) -> bytes:
    described = [
        {"name": page.name, "tab": page.tab, "texts": page.texts, "drawn": page.size > 0}
        | {"controls": [vars(control) for control in page.controls]}
        for page in pages
    ]
    # The stamp keeps a browser from mixing in the cached pictures of an earlier export.
    site = {"pages": described, "ink": INK, "folder": _PICTURES, "stamp": int(time.time())}
    modules = "".join(read_asset(f"{name}.js") for name in _SCRIPTS)
    parts = {
        "mark": _MARK,
        "styles": _colours() + "".join(read_asset(f"{name}.css") for name in _STYLES),
        "site": json.dumps(site).replace("<", "\\u003c"),
        "script": re.sub(r"^import .*$|^export ", "", modules, flags=re.MULTILINE),
    }
    return Template(read_asset("site.html")).substitute(parts).encode()
