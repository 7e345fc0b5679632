"""A row of thumbnails under a title, as plain HTML that needs no style sheet."""

from collections.abc import Sequence
from html import escape

from pucore.tables.pictures import thumbnail_uri

_ROW = "display:flex;flex-wrap:wrap;gap:0.35rem;margin:0.25rem 0 0.7rem"


def strip_html(title: str, note: str, pictures: Sequence[tuple[bytes, str]], side: int) -> str:
    """``pictures`` holds each thumbnail with its description. ``side`` is in pixels."""
    look = f"width:{side}px;height:{side}px;object-fit:contain;border-radius:0.3rem"
    images = (
        f'<img src="{thumbnail_uri(image)}" alt="{escape(about)}" title="{escape(about)}" '
        f'style="{look};outline:1px solid rgb(125 135 153 / 30%)">'
        for image, about in pictures
        if thumbnail_uri(image)
    )
    return (
        f'<div class="pu-strip"><b>{escape(title)}</b> <span style="opacity:0.8">{escape(note)}'
        f'</span><div style="{_ROW}">{"".join(images)}</div></div>'
    )
