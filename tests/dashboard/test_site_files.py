"""What an export does to a folder that already holds something."""

import errno
import os
from itertools import count

import pytest

from dashboard.control import slider
from dashboard.static_site.files import SitePage, write_site
from pucore import InputError

SCENE, LESSONS = ["scene"], ["1", "playground"]


def export(names, folder, sentence="", last=1):
    controls = [slider("kappa", "κ", high=last, step=1, default=0)]
    pages = [SitePage(n, n, {}, controls, lambda kappa: {"sentence": sentence}) for n in names]
    write_site(pages, folder, lambda *_: None)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(LESSONS, SCENE, "lessons"), (SCENE, LESSONS, "scene")]
)
def test_an_export_of_another_kind_is_refused(old, new, cause, tmp_path):
    export(old, tmp_path)
    (tmp_path / "index.html").write_text('<meta name="generator" content="pucore">')  # any release
    before = contents(tmp_path)
    with pytest.raises(InputError, match=rf"holds \w+ exported {cause}"):
        export(new, tmp_path)
    assert contents(tmp_path) == before


def test_only_the_earlier_pictures_are_replaced(tmp_path):
    export(SCENE, tmp_path, "old", last=2)
    pictures = tmp_path / "pucore-pictures"
    old = (pictures / "scene-0.js").read_bytes()
    (pictures / "kept-0.js").write_bytes(old)
    (pictures / "scene-3.js").write_text("mine")
    export(SCENE, tmp_path, "new")
    assert {path.stem for path in pictures.iterdir()} == {"kept-0", "scene-0", "scene-1", "scene-3"}
    assert (pictures / "scene-0.js").read_bytes() != old
    with pytest.raises(InputError, match=r"scene-3\.js is not a picture"):
        export(SCENE, tmp_path, last=3)
    assert (pictures / "scene-3.js").read_text() == "mine"


@pytest.mark.parametrize("room", range(4))
def test_a_disk_that_fills_at_any_file_leaves_the_old_site_whole(room, tmp_path, monkeypatch):
    export(SCENE, tmp_path, "old")
    before, written = contents(tmp_path), count()

    def flush(_):
        if next(written) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(InputError, match="No space left"):
        export(SCENE, tmp_path, "new", last=2)
    assert contents(tmp_path) == before
