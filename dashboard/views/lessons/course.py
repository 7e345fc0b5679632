"""The lessons in their order, for the page and for the static site alike."""

from dashboard.control import choice
from dashboard.views.lessons.biased_test import FAIRNESS
from dashboard.views.lessons.diabetes_survey import SURVEY
from dashboard.views.lessons.handwriting import DIGITS
from dashboard.views.lessons.identifiability import CHECKS, LIMIT
from dashboard.views.lessons.lbe import LBE, MIRROR
from dashboard.views.lessons.networks import NETWORKS
from dashboard.views.lessons.scar_and_bias import BIAS, CONSTANT, UNLABELED

_ORDER = (UNLABELED, CONSTANT, BIAS, LBE, MIRROR, NETWORKS, LIMIT, CHECKS, SURVEY)
_OPTIONAL = (DIGITS, FAIRNESS)
LESSONS = {str(number): lesson for number, lesson in enumerate(_ORDER + _OPTIONAL, start=1)}
CONTENTS = choice(
    "lesson",
    "Lesson",
    {number: f"{number} · {lesson.tab}" for number, lesson in LESSONS.items()}
    | {"exercises": "Exercises", "methods": "Methods"},
)
METHODS_INTRODUCTION = (
    "What each assumes and needs, when it fails, and where it comes from. h is the chance of "
    "being positive, η a positive's chance of a label, and the prior the share of positives."
)
