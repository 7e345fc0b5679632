"""Helpers for single cells and rows: which cells are missing, which are values, which are words."""

import re

MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "#n/a", "<na>", "<null>", "(null)", "\\n"}
)
# Among words these may be real answers, such as "none"; among numbers or dates they cannot be.
MISSING_AMONG_NUMBERS = MISSING | {
    *("-", "--", "–", "—", ".", "..", "none", "nil", "missing", "unknown", "n.a.", "nat"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞", "1.#inf", "-1.#inf"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}
_VALUE = re.compile(r"'?[-+−(]?[$€£¥]?\s?[-−]?[.,]?\d[\d\s.,'’:/t+-]*(e[-+]?\d+)?\s?[%$€£)z]?")


def is_value(cell: str) -> bool | None:
    """True for what is loosely a number or a date, False for words, and None if it is missing."""
    cell = cell.strip().lower()
    return None if cell in MISSING_AMONG_NUMBERS else bool(_VALUE.fullmatch(cell))


def filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def padded_to(cells: list[str], width: int) -> list[str]:
    return cells if len(cells) == width else [*cells, *[""] * width][:width]
