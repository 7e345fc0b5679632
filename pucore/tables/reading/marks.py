"""The words that people type for a missing value, in lower case."""

MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "#n/a", "<na>", "<null>", "(null)", "\\n"}
)

# Among words these may be real answers, such as "none"; among numbers or dates they cannot be.
MISSING_AMONG_NUMBERS = MISSING | {
    *("-", "--", "–", "—", ".", "..", "none", "nil", "missing", "unknown", "n.a.", "nat"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞", "1.#inf", "-1.#inf"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
