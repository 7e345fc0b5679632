"""Lesson 9: a real case, told from the figures that ``benchmarks.nhanes_lesson`` computes."""

import json
from collections.abc import Iterator
from pathlib import Path

from dashboard.control import choice
from dashboard.resources import render
from dashboard.views.lessons.lesson import Bar, Lesson, Picture
from pucore._core.wording import rough
from pucore.data.nhanes import CREDIT

_KNOWLEDGE = {
    "labels": "Only the diagnoses",
    "100": "100 blood tests",
    "300": "300 blood tests",
    "all": "Everyone's blood test",
}
_GROUPINGS = {"visits": "Visits to a doctor", "insured": "Insurance", "age": "Age"}
FIGURES = json.loads(Path(__file__).with_name("nhanes.json").read_text(encoding="utf-8"))


def _count_bars(knowledge: str) -> list[Bar]:
    """Each step of knowledge fills in its bar."""
    steps = list(_KNOWLEDGE)
    known = steps[: steps.index(knowledge) + 1]
    bars = [Bar(f"{name}'s guess", rough(n), value=n) for name, n in FIGURES["guesses"].items()]
    for checks, review in FIGURES["reviews"].items():
        count, low, high = review["hidden"]
        bar = Bar(f"{checks} tests", f"{low:,} to {high:,}", "measured", count, (low, high))
        bars.append(bar if checks in known else Bar(bar.label))
    truth = FIGURES["examined"]["hidden"]
    bar = Bar("Everyone", f"{truth:,}", "truth", truth)
    return [*bars, bar if "all" in known else Bar(bar.label)]


def _share_bars(knowledge: str, by: str) -> Iterator[Bar]:
    for group, truth in FIGURES["examined"]["shares"][by].items():
        if knowledge in FIGURES["reviews"]:
            share, low, high = FIGURES["reviews"][knowledge]["shares"][by][group]
            yield Bar(group, f"{low:.0%} to {high:.0%}", "measured", share or 0, (low, high))
        else:
            yield Bar(group, f"{truth:.0%}", "truth", truth) if knowledge == "all" else Bar(group)


def _survey(seed: int, knowledge: str, by: str) -> Picture:
    examined, guesses = FIGURES["examined"], FIGURES["guesses"].values()
    if knowledge == "labels":
        sentence = (
            f"Of {examined['rows']:,} adults, **{examined['labeled']:,}** are diagnosed. From that "
            f"alone the methods guess at **{rough(min(guesses))}** to **{rough(max(guesses))}** "
            "more, each by its own assumption. Who is missed cannot be told."
        )
    elif knowledge == "all":
        shares = examined["shares"][by]
        fewest, most = (pick(shares, key=shares.get) for pick in (min, max))
        sentence = (
            f"Truly **{examined['hidden']:,}** are undiagnosed. The diagnosed share runs from "
            f"**{shares[fewest]:.0%}** ({fewest.lower()}) to **{shares[most]:.0%}** "
            f"({most.lower()})."
        )
    else:
        count, low, high = FIGURES["reviews"][knowledge]["hidden"]
        sentence = (
            f"{knowledge} tests of people with no diagnosis, drawn at random, measure about "
            f"**{rough(count)}**, with a 95% interval of **{low:,} to {high:,}**. Each group's "
            "share has its own interval, and no bar if its tests found fewer than five."
        )
    counts = "How many are undiagnosed?", _count_bars(knowledge), max(guesses)
    rates = "η: the share of diabetics who are diagnosed", _share_bars(knowledge, by), 1
    return Picture((), sentence, html=render("bar_charts", [counts, rates]))


SURVEY = Lesson(
    tab="A real case",
    question="How many people have diabetes and do not know?",
    setup="A health survey asks whether a doctor ever told you that you have diabetes: that is the "
    "label. It then tests everyone's blood, so for once the truth is known too. The methods see "
    f"age, weight, blood pressure and the like, but not that test. {CREDIT}",
    predict="Will the methods' guesses be near the truth? And who is missed most?",
    guesses=("Near", "Too low", "Too high"),
    right="Too high",
    controls=(
        choice("knowledge", "What you know", _KNOWLEDGE),
        choice("by", "Group people by", _GROUPINGS),
    ),
    picture=_survey,
    answer="Every guess is too high, most by several times. The classes overlap heavily: many "
    "people look just like the diagnosed ones and are well, and a method takes them for hidden "
    "positives. A random sample of tests gets the right size at once, and more tests narrow it. "
    "The labeling is biased too: those who see no doctor are missed most.",
    formula=r"\eta = \frac{\text{diagnosed}}{\text{diagnosed} + \text{undiagnosed}}",
    formula_note="Within each group. The truth here is a diagnosis, or an HbA1c of at least 6.5% "
    "at one examination. The rows are unweighted, so the figures describe these respondents and "
    "not the country.",
)
