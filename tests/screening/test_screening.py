import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from pucore import InputError, Screening, compare, make_gaussians
from pucore.reports.json_output import to_dict

pytestmark = pytest.mark.usefixtures("small_forests")

RNG = np.random.default_rng(0)
Y = 1 * (np.arange(600) % 10 == 0)
ONE = 1 * (np.arange(600) == 0)
NUMBERS, NOISE = RNG.normal(size=(600, 3)) + 2.5 * Y[:, None], RNG.normal(size=600)


def texts(classes):
    words = (np.r_[RNG.integers(400, size=20), RNG.integers(400, 410, size=5 * y)] for y in classes)
    return [" ".join(f"term{chr(97 + k % 20)}{chr(97 + k // 20)}" for k in row) for row in words]


def played(screening, y, most=np.inf, at_once=20):
    asked = []
    while not screening.done and len(asked) < most:
        rows = screening.ask(at_once)
        screening.tell(rows, y[rows])
        asked += rows.tolist()
    return asked


@pytest.mark.parametrize(
    "X",
    [
        NUMBERS,
        texts(Y),
        CountVectorizer().fit_transform(texts(Y)),
        pd.DataFrame({"abstract": texts(Y), "year": NOISE}),
        pd.DataFrame(NUMBERS).assign(remark=texts(0 * Y), site=["a", "b", None] * 200),
    ],
    ids=["array", "texts", "sparse", "telling text", "telling numbers"],
)
def test_one_known_positive_is_enough_to_find_most_of_the_rest(X):
    screening = Screening(X, ONE, recall=None, random_state=0)
    asked = played(screening, Y, 140)
    assert len(set(asked)) == 140 and screening.found == Y[asked].sum() >= 50
    assert screening.remaining.high == 599 - 140 and not screening.done


def test_a_list_of_very_short_texts_is_text():
    short = [f"{'nudge' if y else 'other'} w{k}" for k, y in enumerate(Y)]
    assert Y[Screening(short, ONE, random_state=0).ask(20)].all()


def test_a_kind_that_has_no_label_and_ranks_last_is_found_before_it_stops():
    X, y = make_gaussians(1500, random_state=0)
    s = y * (np.arange(len(y)) % 2)
    y[far := np.argsort(X[:, 0])[:150]] = 1
    X[far, 1] += 9
    screening = Screening(X, s, random_state=0)
    assert len(played(screening, y, at_once=50)) < 0.9 * np.sum(s == 0)
    left = y.sum() - s.sum() - screening.found
    assert screening.remaining.low <= left <= screening.remaining.high <= 0.05 * y.sum()
    table = pd.DataFrame(X).assign(s=s)
    result = compare(table, label="s", positive=1, methods=["naive"], review=screening.review)
    hidden, progress = to_dict(result)["hidden"], result.measured.progress
    assert (hidden["found"], hidden["high"]) == (
        screening.found,
        screening.found + screening.remaining.high,
    )
    assert progress.reached and progress.bias_shows and np.isin(far, progress.unlike).mean() > 0.9


def test_unanswered_rows_come_again_and_a_verdict_can_be_corrected():
    screening, twin = (Screening(NUMBERS[:30], ONE[:30], random_state=3) for _ in "ab")
    rows = screening.ask(5)
    assert rows.tolist() == twin.ask(5).tolist()
    screening.tell(rows[:3], [1, np.nan, 1])
    screening.tell(rows[2], 0)
    assert screening.found == 1 and screening.ask(2).tolist() == rows[3:].tolist()
    rest = screening.ask(100)
    assert len(rest) == 26
    screening.tell(rest, 0 * rest)
    assert screening.done and screening.remaining.high == 1 and not len(screening.ask(5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Screening(NUMBERS, 0 * Y), "No row is labeled"),
        (lambda: Screening(NUMBERS, Y[:9]), "each of the 600 rows"),
        (lambda: Screening(NUMBERS, Y, recall=95), "target recall"),
        (lambda: Screening(NUMBERS * np.nan, Y), "pass a DataFrame"),
        (lambda: Screening(NUMBERS[:30], ONE[:30]).tell([0], [1]), "unlabeled rows"),
        (lambda: Screening(NUMBERS[:30], ONE[:30]).tell([1], ["yes"]), "1, 0 or NaN"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
