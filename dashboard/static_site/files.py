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
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from dashboard.control import Control
from dashboard.resources import TEMPLATES, read_asset, read_config
from pucore._core.errors import InputError
from pucore._core.files import check_outputs, write_file

OnProgress: TypeAlias = Callable[[int, int], object]

_PICTURES = "pucore-pictures"
_MARK = '<meta name="generator" content="pucore">'
_SCRIPTS = (
    "component",
    "canvas",
    "panel_grid",
    "pad",
    "controls",
    "frames",
    "challenge",
    "static_site",
)
_STYLES = ("page", "stage", "lessons", "static_site")


@dataclass(frozen=True)
class SitePage:
    """One page. ``texts`` holds HTML for the parts of ``assets/static_site.html``, by their ids.

    ``picture`` takes each control's value by name, and gives the data of a ``PageFrame``.
    """

    name: str
    tab: str
    texts: Mapping[str, Any]
    controls: Sequence[Control] = ()
    picture: Callable[..., Mapping[str, Any]] | None = field(default=None, repr=False)
    filters: Sequence[Control] = ()  # controls that only hide some of the pictures

    @property
    def size(self) -> int:
        return prod(len(control.values) for control in self.controls) if self.picture else 0


def picture_script(name: str, picture: Mapping[str, Any]) -> bytes:
    """A script that hands a picture to the page. It is compressed, since few hosts would do it."""
    small = gzip.compress(json.dumps(picture, separators=(",", ":")).encode(), mtime=0)
    return f'pucorePictures["{name}"] = "{base64.b64encode(small).decode()}";'.encode()


def site_files(pages: Sequence[SitePage], progress: OnProgress) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content, the front page last. The last control varies fastest."""
    done, total = 0, sum(page.size for page in pages)
    for page in pages:
        if page.picture is None:
            continue
        settings = product(*([(c.name, value) for value in c.values] for c in page.controls))
        for number, values in enumerate(settings):
            progress(done, total)
            name, done = f"{page.name}-{number}", done + 1
            yield f"{_PICTURES}/{name}.js", picture_script(name, page.picture(**dict(values)))
    progress(total, total)
    yield "index.html", front_page(pages)


def write_site(pages: Sequence[SitePage], folder: Path, progress: OnProgress) -> Path:
    """Returns the front page. It replaces all of an earlier export of its kind, or none of it."""
    front, pictures = folder / "index.html", folder / _PICTURES
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder")
    if front.is_file() and _MARK.encode() not in front.read_bytes():
        raise InputError(f"{front} exists, and is not an export of pucore. Name another folder")
    earlier = list(filter(_is_picture, pictures.glob("*.js")))
    kind = _kind({path.stem.rpartition("-")[0] for path in earlier})
    if earlier and kind != _kind({page.name for page in pages}):
        raise InputError(f"{folder} holds {kind}, which this would replace. Name another folder")
    pictures.mkdir(parents=True, exist_ok=True)
    check_outputs([front])
    files = {folder / path: content for path, content in site_files(pages, progress)}
    page = files.pop(front)
    if taken := sorted(filter(Path.exists, files.keys() - earlier)):
        raise InputError(f"{taken[0]} is not a picture of pucore's. Move it, and export again")
    with TemporaryDirectory(prefix=".", dir=pictures) as aside, ExitStack() as undo:
        moves = [(path, Path(aside, f"old-{path.name}")) for path in earlier]
        for path, content in files.items():
            write_file(new := Path(aside, path.name), content)
            moves.append((new, path))
        for source, target in moves:
            undo.callback(source.rename(target).rename, source)
        write_file(front, page)
        undo.pop_all()
    return front


def _is_picture(path: Path) -> bool:
    """Whether :func:`picture_script` wrote this file. Any other is the user's."""
    return path.is_file() and path.read_bytes().startswith(
        f'pucorePictures["{path.stem}"]'.encode()
    )


def _kind(page_names: set[str]) -> str:
    return "the exported lessons" if len(page_names) > 1 else "an exported scene"


def front_page(pages: Sequence[SitePage]) -> bytes:
    described = [
        {"name": page.name, "tab": page.tab, "texts": page.texts, "drawn": page.size > 0}
        | {"controls": [vars(control) for control in (*page.controls, *page.filters)]}
        for page in pages
    ]
    # The stamp keeps a browser from mixing in the cached pictures of an earlier export.
    site = {"pages": described, "folder": _PICTURES, "stamp": int(time.time())}
    modules = "".join(read_asset(f"{name}.js") for name in _SCRIPTS)
    page = TEMPLATES.get_template("static_site.html").render(
        mark=_MARK,
        themes=read_config()["theme"],
        styles="".join(read_asset(f"{name}.css") for name in _STYLES),
        site=site,
        script=re.sub(r"^import .*$|^export ", "", modules, flags=re.MULTILINE),
    )
    return page.encode()
