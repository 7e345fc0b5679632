"""Lesson 11, which is optional: a score that looks fair only because the test set is biased."""

from dataclasses import astuple, replace

from dashboard.cache import CACHE
from dashboard.control import choice
from dashboard.jobs import background_job
from dashboard.resources import render
from dashboard.views.lessons.lesson import Bar, Lesson, Picture
from pucore.auditing.question import AuditQuestion
from pucore.auditing.result import AuditedGroup
from pucore.auditing.run import run_audit
from pucore.data.examples import EXAMPLES, scored_patients
from pucore.preparation.problem import prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.table_review import TableReview
from pucore.tables.reading import read_table

_KNOWLEDGE = {
    "labels": "Only the diagnoses",
    "150": "150 random checks",
    "500": "500 random checks",
    "all": "Everyone's true state",
}


def audited_groups(seed: int, knowledge: str) -> list[AuditedGroup]:
    """The insured and then the uninsured, by the checks if there are any, or else by the truth."""
    example = EXAMPLES["fair"]
    asked, settings = AuditQuestion(**example.audited), ComparisonSettings(**example.settings)
    problem = prepare(read_table(scored_patients(seed=seed)), settings)
    if knowledge.isdigit() and problem.y is not None:
        drawn = TableReview.of(problem).next_round(int(knowledge), asked.by)
        problem = replace(problem, review=drawn.answered(problem.y[drawn.rows]))
    return sorted(run_audit(problem, asked).groups, key=lambda group: group.value != "yes")


def _recalls(seed: int, knowledge: str) -> Picture:
    with background_job():
        groups = CACHE.get(("recalls", knowledge, seed), lambda: audited_groups(seed, knowledge))
    claimed, real = [], []
    for name, group in zip(("Insured", "Uninsured"), groups, strict=True):
        shown, share, low, high = astuple(group.recall)
        claimed.append(Bar(name, f"{shown:.0%}", value=shown))
        bar = Bar(name, f"{low:.0%} to {high:.0%}", "measured", max(0, share), (low, high))
        truth = Bar(name, f"{share:.0%}", "truth", share)
        real.append({"labels": Bar(name), "all": truth}.get(knowledge, bar))
    lead = f"By {knowledge} checks" if knowledge.isdigit() else "Truly"
    lead, bars = ("On the diagnoses", claimed) if knowledge == "labels" else (lead, real)
    sentence = (
        f"{lead}, the score finds **{bars[0].text}** of the insured with diabetes, and "
        f"**{bars[1].text}** of the uninsured."
    )
    charts = [("Flagged, of the diagnosed", claimed, 1), ("Flagged, of all with diabetes", real, 1)]
    return Picture((), sentence, html=render("bar_charts", charts))


FAIRNESS = Lesson(
    tab="Test set",
    question="What if the test set is biased too?",
    setup="This lesson is optional. A risk score flags generated patients who may have diabetes. "
    "Tested on the diagnoses, it finds the insured and the uninsured about equally often. A check "
    "tests someone with no diagnosis, drawn at random within their group.",
    predict="Of all who have diabetes, whom does the score find more often?",
    guesses=("Both alike", "The insured", "The uninsured"),
    right="The insured",
    controls=(choice("knowledge", "What you know", _KNOWLEDGE),),
    picture=_recalls,
    answer="Diabetes shows in the records of those who see a doctor, as the uninsured less often "
    "do. The same records lead to a diagnosis and to a high score, so the people whom the score "
    "misses are missing from the test set too. It looks fair, and better than it is for both "
    "groups. Random checks reach those people. The smaller sample points to the gap, and the "
    "larger puts it beyond doubt.",
    formula=r"P(\text{flagged} \mid s = 1) \ne P(\text{flagged} \mid y = 1)",
    formula_note="Recall on the labels is the true recall only if flagged and unflagged positives "
    "are labeled equally often. The page Your data has these patients as “Audit a model”.",
)
