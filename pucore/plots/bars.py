"""A few labeled bars as plain HTML, for a page that has no plotting library."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Bar:
    """``kind`` is "guess", "measured" or "truth". ``span`` is an interval to draw over the bar."""

    label: str
    text: str
    kind: str = "guess"
    value: float = 0.0
    span: tuple[float, float] | None = None


def bars_html(title: str, bars: Sequence[Bar], top: float) -> str:
    """A table in which ``top`` fills a bar's whole width."""

    def row(bar: Bar) -> str:
        marks = f'<i class="pu-{bar.kind}" style="width:{bar.value / top:.1%}"></i>'
        if bar.span:
            low, high = (end / top for end in bar.span)
            marks += f'<b style="left:{low:.1%};width:{high - low:.1%}"></b>'
        cells = f"<td><div>{marks}</div></td><td>{escape(bar.text)}</td>"
        return f'<tr><th scope="row">{escape(bar.label)}</th>{cells}</tr>'

    rows = "".join(map(row, bars))
    return f'<table class="pu-bars"><caption>{escape(title)}</caption>{rows}</table>'
