"""The lessons in their order, for the page and for the static site alike."""

from dashboard.views.lessons.correction import BIAS, CONSTANT, UNLABELED
from dashboard.views.lessons.factors import MIRROR, SEPARATION
from dashboard.views.lessons.handwriting import HANDWRITING
from dashboard.views.lessons.lesson import Choice
from dashboard.views.lessons.limits import CHECKS, FAILURE
from dashboard.views.lessons.networks import NETWORKS
from dashboard.views.lessons.survey import SURVEY

_ORDER = (
    UNLABELED,
    CONSTANT,
    BIAS,
    SEPARATION,
    MIRROR,
    NETWORKS,
    FAILURE,
    CHECKS,
    SURVEY,
    HANDWRITING,
)
LESSONS = {str(number): lesson for number, lesson in enumerate(_ORDER, start=1)}
CONTENTS = Choice(
    "lesson",
    "Lesson",
    {number: f"{number} · {lesson.tab}" for number, lesson in LESSONS.items()}
    | {"exercises": "Exercises", "methods": "Methods"},
)
METHODS_INTRODUCTION = (
    "What each assumes and needs, when it fails, and where it comes from. h is the chance of "
    "being positive, η a positive's chance of a label, and the prior the share of positives."
)
