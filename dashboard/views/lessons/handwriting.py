"""Lesson 10, which is optional: labeling bias that anyone can see, in handwritten digits."""

import numpy as np

from dashboard.cache import CACHE
from dashboard.control import choice
from dashboard.jobs import background_job
from dashboard.views.lessons.lesson import Lesson, Picture
from pucore.data.digits import neat_digits
from pucore.data.real_points import DIGITS_CREDIT
from pucore.experiments.handwritten_digits import CHECKS, predicted_eights
from pucore.reports.document import ThumbnailRow
from pucore.reports.html import strip_html

_SHOWN, _SIDE = 18, 38
_KNOWLEDGE = {
    "naive": "Naive: only the labels",
    "prior": "nnPU: also the share of eights",
    "checks": f"LBE: the share, and {CHECKS} checks",
}


def _eights(seed: int, knowledge: str) -> Picture:
    digits = neat_digits()
    with background_job():
        called, checked = CACHE.get(
            ("eights", knowledge, seed), lambda: predicted_eights(knowledge, seed)
        )
    unknown, eight = (digits.s == 0) & ~checked, digits.y == 1
    groups = {
        "Labeled": digits.s == 1,
        "Hidden, and found": unknown & eight & called,
        "Hidden, and missed": unknown & eight & ~called,
        "False alarms": unknown & ~eight & called,
    }
    strips = []
    for title, rows in groups.items():
        shown = np.random.default_rng(0).permutation(np.flatnonzero(rows))[:_SHOWN]
        pictures = [(digits.thumbnails[row], "A digit") for row in shown]
        count = rows.sum()
        note = f"{count}, of which {_SHOWN} are shown" if count > _SHOWN else f"{count}"
        strips.append(strip_html(ThumbnailRow(f"{title}:", note, pictures), _SIDE))
    _, found, missed, alarms = (int(rows.sum()) for rows in groups.values())
    first = "Of the"
    if checked.any():
        first = f"The checks find {np.sum(checked & eight)} eights themselves. Of the other"
    sentence = (
        f"{first} {found + missed} hidden eights, the method finds **{found}**, with "
        f"**{alarms}** false alarms."
    )
    return Picture((), sentence, html="".join(strips))


DIGITS = Lesson(
    tab="Pictures",
    question="What does a missed positive look like?",
    setup="This lesson is optional. Among handwritten digits, the eights are positive, and only "
    f"the neatest of them have a label. The methods see the pixels. {DIGITS_CREDIT}",
    predict="Which eights will the naive classifier miss?",
    guesses=("Any at random", "The untidy ones", "None"),
    right="The untidy ones",
    controls=(choice("knowledge", "The method, and what it knows", _KNOWLEDGE),),
    picture=_eights,
    answer="It learns what a **neat** eight looks like, so it misses those that lean, or are thin "
    "or open. The share of eights tells a method that many more exist, and brings some back. "
    "Checks show it untidy eights, so that it finds the most, but with more false alarms.",
    formula=r"\eta(x) = 1 \text{ if } \lVert x - \bar{x} \rVert \le r, \text{ else } 0",
    formula_note="x is a digit's pixels, and the bar marks the average eight. No untidy eight can "
    "get a label here. The page Your data has the same digits as an example.",
)
