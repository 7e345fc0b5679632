"""Questions outside the random draw: chosen rows, second opinions, and ending a round."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pucore.review.history import CHOSEN, NO, SECOND, YES, History, Question
from pucore.review.keys import KeyedRows

_NOES_ASKED_AGAIN, _FEWEST_NOES = 0.1, 10


def questions_on(
    rows: KeyedRows, positions: Iterable[int], purpose: str = CHOSEN
) -> list[Question]:
    return [Question(int(rows.keys[row]), rows.title(row), purpose) for row in positions]


def second_opinions(history: History, rows: KeyedRows, seed: int) -> list[Question]:
    """Ask again about every yes and a tenth of the noes, shuffled so that the order tells nothing.

    A row that two people have answered, or that waits for a second opinion, is not asked again.
    """
    keys = sorted(history.verdicts)
    once: dict[str, list[int]] = {YES: [], NO: []}
    noes = 0
    for key, row in rows.located(keys):
        given = [opinion.answer for opinion in history.opinions(key)]
        if row >= 0 and rows.unlabeled[row] and given and given[0] in once:
            asked = (second := history.questions.get((SECOND, key))) and second.open
            noes += given[0] == NO
            if not (asked or len(given) > 1 or history.settlement(key)):
                once[given[0]].append(row)
    wanted = max(_FEWEST_NOES, math.ceil(_NOES_ASKED_AGAIN * noes)) - (noes - len(once[NO]))
    rng = np.random.default_rng([seed, len(keys)])
    again = once[YES] + rng.permutation(once[NO])[: max(wanted, 0)].tolist()
    return questions_on(rows, rng.permutation(again).tolist(), SECOND)


def end_of_round(history: History) -> list[Question]:
    """Drops the rows that wait for a first answer. The next round begins with them."""
    return [replace(q, open=False) for q in history.waiting() if q.purpose != SECOND]
