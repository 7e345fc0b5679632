"""A result as one document, which the page, the report and the terminal only render.

Every part says what it rests on, and whether it holds anyone's cells. A part that does is either a
private section, or a :class:`~pucore._core.wording.Note` with private words.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from plotly.graph_objects import Figure

from pucore._core.wording import shared
from pucore.reports.table import ReportTable

Basis = Literal["measured", "given", "assumed", ""]  # blank for what claims nothing


@dataclass(frozen=True)
class Finding:
    """One answer. It holds nobody's cells, so it reads the same wherever it is shown."""

    topic: str
    headline: str
    detail: str
    basis: Basis = ""


@dataclass(frozen=True)
class ThumbnailRow:
    """A row of thumbnails, each with its description."""

    title: str
    note: str
    pictures: list[tuple[bytes, str]]


@dataclass(frozen=True, eq=False)
class Section:
    """A table, a figure, both, or strips of thumbnails. A figure is drawn only when shown."""

    title: str
    basis: Basis
    caption: str = ""
    table: ReportTable | None = None
    draw: Callable[[], Figure] | None = None
    strips: tuple[ThumbnailRow, ...] = ()
    private: bool = False
    wide: bool = False  # its figure needs the page's whole width

    @classmethod
    def of(
        cls,
        table: ReportTable,
        basis: Basis,
        draw: Callable[[], Figure] | None = None,
        private: bool = False,
        wide: bool = False,
    ) -> list[Self]:
        """The section that a table makes; none if it has no rows."""
        bare = replace(table, note="")
        section = cls(table.title, basis, table.note, bare, draw, (), private, wide)
        return [section] if table.rows else []


@dataclass(frozen=True, eq=False, kw_only=True)
class Document:
    """What is known comes first: the ``findings``, the ``ranking`` and the ``evidence``.

    Attributes
    ----------
    title : the words before the file's name, in a report's heading.
    size : the numbers of rows, labels and columns, in a line.
    background : the question, the checks and the assumptions, for a reader who is new to all this.
    guesses : what rests on the methods' assumptions. The media fold it away.
    notes, command : how the file was read, and how to repeat the run.
    """

    title: str = "Hidden positives in"
    size: str
    background: dict[str, str]
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...]
    ranking: tuple[Section, ...] = ()
    evidence: tuple[Section, ...]
    guesses: tuple[Section, ...] = ()
    notes: tuple[str, ...]
    command: str

    def shared(self) -> Self:
        """The document without anything from which a person could be named."""

        def public(sections: Iterable[Section]) -> tuple[Section, ...]:
            return tuple(section for section in sections if not section.private)

        def said(notes: Iterable[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(map(shared, notes)))

        return replace(
            self,
            background={title: shared(text) for title, text in self.background.items()},
            warnings=said(self.warnings),
            ranking=public(self.ranking),
            evidence=public(self.evidence),
            guesses=public(self.guesses),
            notes=said(self.notes),
            command=shared(self.command),
        )


def plain_data(data: dict[str, Any]) -> dict[str, Any]:
    """Writing makes NumPy's values plain, and reading turns NaN and infinity into None."""
    text = json.dumps(data, default=lambda value: value.tolist())
    return json.loads(text, parse_constant=lambda _: None)
