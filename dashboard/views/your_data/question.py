"""Asks what the labels mean and what to run. The answers are the arguments of ``compare``."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import streamlit as st

from dashboard.offered_methods import chosen, offered
from dashboard.views.your_data.positives import ask_positives
from dashboard.views.your_data.state import Visit
from pucore.data.strategies import STRATEGIES
from pucore.methods.lookup import find_method
from pucore.preparation.settings import DEFAULT_METHODS, TABLE_STRATEGIES, ComparisonSettings
from pucore.tables.label_values import LabelValues, likely_label, likely_truth
from pucore.tables.reading import Table
from pucore.tables.references import are_references
from pucore.tables.roles import KNOWN

_MARKED, _CLASSES = "Some positives are marked", "Every row has its class"
_APART = "None is marked, but I know some"
_NONE = ""  # no column has this name
_MOST_VALUES = 200
_TALL = 10_000


def _levels(visit: Visit, table: Table, column: str, purpose: str) -> LabelValues:
    return visit.remembered(purpose, (table, column), lambda: LabelValues.of(table, column))


def _pick_values(
    visit: Visit, label: str, levels: LabelValues, name: str, first: list[str]
) -> list[str]:
    counts = dict(list(levels.choices.items())[:_MOST_VALUES])
    return st.multiselect(
        label,
        format_func=lambda value: f"{value} ({counts[value]:,})",
        placeholder="None",
        **visit.menu(f"{name}-{_tag(levels)}", counts, first),
    )


def optional(place: Any, label: str, none: str, menu: dict[str, Any], **look: Any) -> str | None:
    """A menu whose first option, titled ``none``, makes no choice."""
    return place.selectbox(label, format_func=lambda name: name or none, **look, **menu) or None


def _tag(levels: LabelValues) -> str:
    """Part of a widget's key, so that choosing another column brings back its default."""
    return levels.column.encode().hex()


def _share(place: Any, label: str, meaning: str, widget: dict[str, Any]) -> float | str | None:
    """Typed as text, since a number box silently drops a value that is out of its range.

    0.45, 0,45, 45 and 45% are one share. Other text is passed on, to be refused by name.
    """
    typed = place.text_input(label, placeholder="Unknown", help=f"{meaning} Such as 45%.", **widget)
    try:
        number = float(typed.replace(",", ".").replace("%", ""))
    except ValueError:
        return typed.strip() or None
    return number / 100 if "%" in typed or number > 1 else number


def ask(visit: Visit, table: Table) -> dict[str, Any]:
    """The ``label`` is None if the positives are given apart, and missing until it is chosen."""
    names, preset = list(table.frame.columns), visit.preset
    first, second, third = st.columns([5, 4, 4], gap="medium")
    guess = preset.get("label") or visit.remembered("label", table, lambda: likely_label(table))
    unmarked = not preset and are_references(table.frame) and KNOWN not in table.frame
    kind = first.radio(
        "What kind of file is this?",
        [_MARKED, _APART, _CLASSES],
        index=2 if "simulate" in preset else int(unmarked),
        captions=[
            "The rest is unknown: blank, 0 or “no”.",
            "They are in a second file, or I can tick them.",
            "Hide labels, and see who recovers them.",
        ],
        **visit.widget("kind"),
    )
    if kind == _APART:
        ask_positives(visit, table, second, third)
        return {"label": None}
    shown = st.session_state.get(visit.widget("label")["key"], guess)
    guessed = bool(guess) and not preset and shown == guess
    title = "Label column :orange-badge[a guess: please check]" if guessed else "Label column"
    label = second.selectbox(title, placeholder="Choose", **visit.menu("label", names, guess))
    if label is None:
        return {}
    levels = _levels(visit, table, label, "label values")
    with third:
        likely = preset["positive"] if label == preset.get("label") else levels.likely_positive()
        positive = _pick_values(visit, "Value that marks a positive", levels, "positive", [likely])
    answers: dict[str, Any] = {"label": label, "positive": positive}
    if kind == _CLASSES:
        return answers | _ask_simulation(visit, names, label, second, third)
    return answers | _ask_knowledge(visit, table, levels, second, third)


def _ask_knowledge(visit: Visit, table: Table, levels: LabelValues, *places: Any) -> dict[str, Any]:
    """What else the user may know about a file with marked positives."""
    names = [name for name in table.frame.columns if name != levels.column]
    guess = visit.preset.get("truth") or visit.remembered(
        "truth", (table, levels.column), lambda: likely_truth(table, levels)
    )
    menu = visit.menu(f"truth-{_tag(levels)}", [_NONE, *names], guess or _NONE)
    use = "Used only to score the methods, which never see it. It may be blank in some rows."
    truth = optional(places[0], "True classes, if you have them", "None", menu, help=use)
    answers: dict[str, Any] = {"truth": truth}
    answers["true_eta"] = visit.preset.get("true_eta") if truth else None
    left, right = places[1].columns(2)
    meaning = "The share of the positives that is labeled."
    answers["label_rate"] = _share(left, "Label rate", meaning, visit.widget("label_rate"))
    meaning = "The share of all rows that is positive."
    answers["class_prior"] = _share(right, "Or class prior", meaning, visit.widget("class_prior"))
    with st.expander(
        "What else you know: sampling, known negatives, causes of labeling", type="compact"
    ):
        first, second, third = st.columns([5, 4, 4], gap="medium")
        answers["case_control"] = first.checkbox(
            "The unlabeled rows are a separate background sample",
            help="Case-control sampling, as with presence-only records of a species. The prior is "
            "then the share of positives in the background.",
            **visit.widget("case-control"),
        )
        with second:
            label = "Value that marks a known negative, for PUbN"
            answers["negative"] = _pick_values(visit, label, levels, "negative", [])
        answers["propensity_columns"] = third.multiselect(
            "The only columns that can affect labeling",
            placeholder="Any",
            help="This tells LBE and PWE which of their two factors is the chance of a label.",
            **visit.menu("propensity-columns", names, []),
        )
        if truth:
            classes = _levels(visit, table, truth, "truth values")
            values = list(classes.choices)[:_MOST_VALUES]
            menu = visit.menu(f"truth-positive-{_tag(classes)}", [_NONE, *values])
            label = "Positive value among the true classes"
            answers["truth_positive"] = optional(second, label, "That of the labeled rows", menu)
    return answers


def _ask_simulation(visit: Visit, names: list[str], label: str, *places: Any) -> dict[str, Any]:
    strategy = places[0].selectbox(
        "Which positives get a label",
        TABLE_STRATEGIES,
        TABLE_STRATEGIES.index(visit.preset.get("simulate", "confident")),
        format_func=lambda name: STRATEGIES[name].title,
        **visit.widget("strategy"),
    )
    places[0].caption(STRATEGIES[strategy].description)
    left, right = places[1].columns(2)
    kappa = left.slider(
        "Bias κ",
        0.0,
        20.0,
        ComparisonSettings.kappa,
        0.5,
        format="%g",
        disabled=strategy == "uniform",
        help="How strong the bias is; 0 is none.",
        **visit.widget("kappa"),
    )
    hidden = "The share of the positives left unlabeled."
    pi = right.slider(
        "Hidden π", 0.0, 0.95, ComparisonSettings.pi, 0.05, help=hidden, **visit.widget("pi")
    )
    answers = {"simulate": strategy, "kappa": kappa, "pi": pi}
    with st.expander("Prior, labeled negatives and the column to follow", type="compact"):
        first, second, third = st.columns([5, 4, 4], gap="medium")
        answers["negative_share"] = first.slider(
            "Share of negatives labeled too, for PUbN", 0.0, 0.5, 0.0, 0.05, **visit.widget("share")
        )
        answers["follow"] = optional(
            second,
            "Column that Sideways and labeled negatives follow",
            "The second in use",
            visit.menu("follow", [_NONE, *(name for name in names if name != label)]),
        )
        label, meaning = "Class prior to give the methods", "With none, they estimate it."
        answers["class_prior"] = _share(third, label, meaning, visit.widget("given-prior"))
    return answers


def _method_title(name: str) -> str:
    method = find_method(name)
    return f"{method.title} · network" if method.network else method.title


def ask_methods(visit: Visit, table: Table) -> dict[str, Any]:
    def column(place: Any, name: str, use: str) -> str | None:
        menu = visit.menu(name, [_NONE, *table.frame.columns])
        return optional(place, f"{name.capitalize()} column", "Guess", menu, help=use)

    wide, ids, group, folds, seed = st.columns([7, 2.5, 2.5, 1.3, 1.3], gap="medium")
    methods = wide.multiselect(
        "Methods",
        format_func=_method_title,
        help="Networks can follow curved boundaries, but take much longer.",
        **visit.menu("methods", offered().values(), list(DEFAULT_METHODS)),
    )
    tall = len(table.frame) > _TALL
    return {
        "all_rows": tall and st.checkbox("Fit to all rows, which is slower", **visit.widget("all")),
        "methods": chosen(methods),
        "id": column(
            ids,
            "id",
            "It names each row, so that a verdict follows a row whose cells are corrected.",
        ),
        "group": column(
            group,
            "group",
            "Rows with the same value, such as one person's visits, stay in one fold.",
        ),
        "folds": folds.number_input(
            "Folds", 2, 20, ComparisonSettings.folds, **visit.widget("folds")
        ),
        "seed": seed.number_input("Seed", 0, value=ComparisonSettings.seed, **visit.widget("seed")),
    }


def offered_settings(stored: Mapping[str, Any]) -> ComparisonSettings:
    """A review's stored question. A method that is not on offer is dropped, never loaded."""
    known = {setting.name for setting in fields(ComparisonSettings)}
    values = {name: value for name, value in stored.items() if name in known}
    values["methods"] = chosen(values.get("methods", [])) or DEFAULT_METHODS
    return ComparisonSettings(**values)


def restore(visit: Visit, table: Table, settings: ComparisonSettings) -> None:
    """Set the controls so that they give these settings again."""

    def column(name: str | None) -> str:
        return table.column(name) if name else _NONE

    def spelled(levels: LabelValues, values: Sequence[str]) -> list[str]:
        return list(filter(None, map(levels.find, values)))

    levels = LabelValues.of(table, settings.label)
    visit.preset = {"label": levels.column, "positive": "", "true_eta": settings.true_eta}
    controls = {
        "label": levels.column,
        f"positive-{_tag(levels)}": spelled(levels, settings.positive),
        f"negative-{_tag(levels)}": spelled(levels, settings.negative),
        f"truth-{_tag(levels)}": column(settings.truth),
        "label_rate": str(settings.label_rate or ""),
        "class_prior": str(settings.class_prior or ""),
        "case-control": settings.case_control,
        "propensity-columns": list(map(column, settings.propensity_columns)),
        "methods": list(settings.methods),
        "all": settings.all_rows,
        "id": column(settings.id),
        "group": column(settings.group),
        "folds": settings.folds,
        "seed": settings.seed,
    }
    if settings.truth and settings.truth_positive is not None:
        classes = LabelValues.of(table, settings.truth)
        (controls[f"truth-positive-{_tag(classes)}"],) = spelled(classes, [settings.truth_positive])
    visit.set_controls(controls)
