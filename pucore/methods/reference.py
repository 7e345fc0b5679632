"""The methods reference, in Markdown, written from the registry.

``python -m pucore.methods.reference docs/methods.md`` brings the manual's copy up to date.
"""

import inspect
import sys
from pathlib import Path

from pucore._core.errors import check_choice
from pucore._core.files import write_file
from pucore.methods.registry import METHODS

_COMMON = ("class_prior", "random_state")


def reference_page() -> str:
    """The whole of docs/methods.md: a table of all the methods, then a section on each."""
    columns = {
        "Needs the prior": "needs_prior",
        "Estimates η": "estimates_propensity",
        "Network": "network",
        "Case-control": "takes_case_control",
    }
    table = [["Method", "Name", *columns], ["---"] * (2 + len(columns))]
    for method in METHODS.values():
        marks = ["yes" if getattr(method, quality) else "" for quality in columns.values()]
        table.append([method.title, f"`{method.name}`", *marks])
    parts = [
        "# Methods",
        "<!-- Generated: python -m pucore.methods.reference docs/methods.md -->",
        "h(x) is the chance that a row is positive, and η(x) the chance that a positive row "
        "gets a label. The prior is the share of rows that are positive. Case-control means "
        "that the labeled rows were collected separately from the unlabeled ones.",
        "Each source is the method's original paper. We worked from the text of the LBE paper "
        "and of PUe's supplement, and otherwise from accounts of the papers and their code.",
        "\n".join(f"| {' | '.join(row)} |" for row in table),
        *(f"## {method.title}\n\n{method_reference(name)}" for name, method in METHODS.items()),
    ]
    return "\n\n".join(parts) + "\n"


def method_reference(name: str) -> str:
    """What one method does, assumes and needs, when it fails, and its source."""
    method = METHODS[check_choice("method", name, METHODS)]
    settings = [key for key in inspect.signature(method.estimator).parameters if key not in _COMMON]
    needs = "Only the rows and their labels."
    if method.needs_prior:
        needs = "The class prior, which it estimates if given none."
    if method.takes_negatives:
        needs += " It can also use labeled negatives."
    if method.takes_review:
        needs += " It learns from a review, if given one."
    facts = {
        "Assumes": method.assumption,
        "Needs": needs,
        "Fails when": method.fails_when,
        "Source": method.source,
        "In Python": f"`pucore.{method.estimator.__name__}`, with the settings "
        f"{', '.join(f'`{key}`' for key in sorted(settings))}.",
    }
    lines = (f"- **{label}:** {text}" for label, text in facts.items())
    return "\n".join([method.description, "", *lines])


if __name__ == "__main__":
    write_file(Path(sys.argv[1]), reference_page().encode())
