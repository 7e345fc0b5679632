"""Tables of measured figures, written out as text, Markdown, LaTeX, CSV or JSON."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, TypeAlias

import pandas as pd
from tabulate import tabulate

from pucore._core.wording import printable
from pucore.metrics.estimate import Estimate

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"κ": r"$\kappa$", "π": r"$\pi$", "η": r"$\eta$", "α": r"$\alpha$", "γ": r"$\gamma$"},
    **{"±": r"$\pm$", "▲": r"$\uparrow$", "▼": r"$\downarrow$", "–": "--", "×": r"$\times$"},
}
_LATEX_WIDTH, _LATEX_ROWS = 84, 45  # the characters and lines of small type on a plain page
_FLOAT = "\\begin{table}\n\\centering\\footnotesize\n\\caption{%s}\n%s\n\\end{table}"
_BOLD_KEY = "Bold type marks the best PU method."
_LATEX_FLOATS = 12  # LaTeX cannot hold many more back

Cell: TypeAlias = str | Estimate | None  # None is a figure that does not exist


@dataclass(frozen=True)
class ReportTable:
    """Rows of cells under ``columns``, shown to ``digits`` decimals, with a ``note`` below."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""
    digits: int = 3

    def cells(self) -> list[list[str]]:
        """Every row as plain text."""
        return [[self._shown(cell) for cell in row] for row in self.rows]

    def to_text(self) -> str:
        head, *lines = (list(map(printable, line)) for line in (self.columns, *self.cells()))
        body = tabulate(lines, head, disable_numparse=True)
        return _paragraphs(self.title, body, self.note)

    def to_markdown(self) -> str:
        lines = [
            list(map(_markdown, self.columns)),
            ["---"] * len(self.columns),
            *([self._bold(cell, _markdown, "**%s**") for cell in row] for row in self.rows),
        ]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return _paragraphs(f"**{_markdown(self.title)}**", body, _markdown(self._note_with_key()))

    def to_latex(self) -> str:
        """Floats that need no package. What would not fit one page goes on in the next float."""
        parts = [
            self._tabular(self.rows[start : start + _LATEX_ROWS], columns)
            for columns in self._fitting_columns()
            for start in range(0, len(self.rows) or 1, _LATEX_ROWS)
        ]
        first = f"{self.title}. {self._note_with_key()}".strip()
        captions = chain([first], repeat(f"{self.title}, continued."))
        end = "\n\\clearpage" if len(parts) > _LATEX_FLOATS else ""
        pairs = zip(captions, parts, strict=False)
        return "\n\n".join(_FLOAT % (_latex(caption), part) + end for caption, part in pairs)

    def _fitting_columns(self) -> list[list[int]]:
        """Groups of columns that fit across a page, each led by those that name the rows."""
        widths = [
            3 + max(map(len, column)) for column in zip(self.columns, *self.cells(), strict=True)
        ]
        figures = self._figures()
        naming = list(range(figures.index(True) if any(figures) else 1))
        groups = [list(naming)]
        for index in range(len(naming), len(widths)):
            if groups[-1] != naming and sum(widths[i] for i in (*groups[-1], index)) > _LATEX_WIDTH:
                groups.append(list(naming))
            groups[-1].append(index)
        return groups

    def _tabular(self, rows: Sequence[tuple[Cell, ...]], columns: list[int]) -> str:
        head = [_latex(self.columns[index]) for index in columns]
        body = ([self._bold(row[i], _latex, r"\textbf{%s}") for i in columns] for row in rows)
        top, *lines = (" & ".join(row) + r" \\" for row in (head, *body))
        begin, rule = rf"\begin{{tabular}}{{{'l' * len(columns)}}}", r"\hline"
        return "\n".join([begin, rule, top, rule, *lines, rule, r"\end{tabular}"])

    def _figures(self) -> list[bool]:
        """Which columns hold measured figures."""
        return [
            any(isinstance(row[index], Estimate) for row in self.rows)
            for index in range(len(self.columns))
        ]

    def to_csv(self) -> str:
        """Unrounded numbers: a column of figures becomes its mean, its sd and its test's mark.

        The table's note stands in a last column, on the first row.
        """
        figures = self._figures()
        header: list[str] = []
        for name, figure in zip(self.columns, figures, strict=True):
            header += [name, f"{name} sd", f"{name} test"] if figure else [name]
        lines: list[list[object]] = []
        for row in self.rows:
            lines.append([])
            for cell, figure in zip(row, figures, strict=True):
                if isinstance(cell, Estimate):
                    lines[-1] += [cell.mean, cell.sd, cell.mark]
                else:
                    lines[-1] += [_inert(cell or ""), "", ""] if figure else [_inert(cell or "")]
        frame = pd.DataFrame(lines, columns=list(map(_inert, header)), dtype=object)
        if self.note:
            frame["Note"] = pd.Series([_inert(self.note)])
        return frame.to_csv(index=False, lineterminator="\n")

    def to_dict(self) -> dict[str, Any]:
        """Plain values that ``json`` can write."""
        rows = [dict(zip(self.columns, map(_plain, row), strict=True)) for row in self.rows]
        return {"title": self.title, "rows": rows, "note": self.note}

    def _note_with_key(self) -> str:
        bold = any(isinstance(cell, Estimate) and cell.best for row in self.rows for cell in row)
        return f"{_BOLD_KEY} {self.note}".strip() if bold else self.note

    def _shown(self, cell: Cell) -> str:
        return cell.text(self.digits) if isinstance(cell, Estimate) else cell or "–"

    def _bold(self, cell: Cell, escape: Callable[[str], str], bold: str) -> str:
        text = escape(self._shown(cell))
        return bold % text if isinstance(cell, Estimate) and cell.best else text


@dataclass(frozen=True)
class Report:
    """An experiment's tables, then its protocol, caveats and credits as ``notes``."""

    title: str
    tables: tuple[ReportTable, ...]
    notes: tuple[str, ...] = ()

    def to_text(self) -> str:
        return _paragraphs(self.title, *(table.to_text() for table in self.tables), *self.notes)

    def to_markdown(self) -> str:
        """The tables and notes, to go under a heading of the reader's own."""
        notes = "\n".join(f"- {_markdown(note)}" for note in self.notes if note)
        return _paragraphs(*(table.to_markdown() for table in self.tables), notes)

    def to_dict(self) -> dict[str, Any]:
        tables = [table.to_dict() for table in self.tables]
        return {"title": self.title, "tables": tables, "notes": list(filter(None, self.notes))}


def lbe_note(methods: Iterable[str]) -> str:
    """The note for a table of these methods, if one could be mistaken for the paper's LBE."""
    if {"lbe-lf", "lbe-mlp"}.isdisjoint(text.partition("(")[0] for text in methods):
        return ""
    return (
        "pucore's default LBE-LF and LBE-MLP add assumptions of their own. They are not the "
        "paper's Algorithm 1, which is lbe-lf-paper and lbe-mlp-paper."
    )


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in " ".join(text.split()))


def _inert(text: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _plain(cell: Cell) -> object:
    if not isinstance(cell, Estimate):
        return cell
    mean = None if math.isnan(cell.mean) else cell.mean
    figures = {"mean": mean, "sd": cell.sd, "runs": cell.runs}
    return {**figures, "failed": cell.failed, "test": cell.mark}
