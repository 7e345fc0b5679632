"""What follows the lessons: exercises, the playground that they use, and challenges."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from dashboard.links import View
from pucore.experiments.scene import SceneSettings

_METHODS = ("naive", "nnpu", "pwe", "lbe-lf")
PLAYGROUND = View(
    SceneSettings(nested=True), _METHODS, controls=("kappa", "pi", "separation", "strategy")
)
_challenge = partial(View, methods=_METHODS, tab="learn", present=True, controls=())
CHALLENGES = [
    _challenge(SceneSettings()),
    _challenge(SceneSettings(strategy="confident", separation=2.0)),
    _challenge(SceneSettings(strategy="boundary", pi=0.95, separation=3.0)),
    _challenge(SceneSettings("sites")),
    _challenge(SceneSettings("moons", kappa=2.0), methods=(*_METHODS, "forest")),
]


@dataclass(frozen=True)
class Exercise:
    """``start`` holds the playground's settings at which to begin, if it needs the playground."""

    question: str
    answer: str
    start: Mapping[str, Any] | None = None


EXERCISES = (
    Exercise(
        "**Is bias the only trouble?** With κ at 0 every positive has the same chance of a label. "
        "Raise π. Which method fails first, and why?",
        "Naive. It learns the chance of a label, which falls below ½ everywhere once most "
        "positives are unlabeled. The others allow for hidden positives.",
        {"kappa": 0.0, "pi": 0.2},
    ),
    Exercise(
        "**Does the prior cure bias?** nnPU is told the true share of positives. Raise κ, and "
        "watch its boundary.",
        "No. The prior says how many positives there are, but not where. nnPU takes the labeled "
        "ones for a fair sample, so its boundary tilts towards them.",
        {"kappa": 0.0},
    ),
    Exercise(
        "**What does LBE-LF rest on?** Lower the separation, one step at a time. What happens to "
        "its boundary and to its η?",
        "It assumes that the classes part at a gap. Once they overlap too much there is no gap, "
        "and the labels alone cannot say which factor is the class and which is η.",
        {},
    ),
    Exercise(
        "**Does LBE always win?** Find a setting at which another method does better. Would you "
        "have known without the true classes?",
        "Try Boundary, with the highest π and a separation of 3. LBE-LF warns there, but a warning "
        "cannot say which fit is right. With real data, only checked rows can.",
        {"strategy": "boundary"},
    ),
    Exercise(
        "**Why does the picture of η fade out** on the side of the negatives?",
        "η is a chance for positives, so it has no meaning where there are none.",
    ),
    Exercise(
        "**Why not check only the likeliest rows** to count the hidden positives?",
        "That finds positives, but says nothing about the other rows. A count needs a random "
        "sample.",
    ),
    Exercise(
        "**Name a data set in your field** that has only positive labels. What does its η depend "
        "on, and how would you check 100 rows?",
        "A good answer names a cause of labeling that is not a cause of the class, and draws the "
        "rows at random.",
    ),
)
