"""Tables come back changed. No verdict may land on another row, and the count must carry on."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from pucore import InputError, read_table
from pucore._core.wording import shared
from pucore.records.review_file import ReviewFile
from pucore.records.sheets.writing import DESIGN, sheet_of_all, sheet_to_fill, sheet_to_settle
from pucore.review.count import hidden_count, unsampled_rows

pytestmark = pytest.mark.usefixtures("small_forests")

SECRET = ["who", "y"]  # what the tests know of each row, and the files do not show


def visits(n, first=0):
    """Four visits a person, which differ in little. The index is each row's true identity."""
    rng, who = np.random.default_rng(first), np.arange(first, first + n)
    glucose = rng.normal(100, 15, n).round(3)
    y = rng.random(n) < expit((glucose - 108) / 7)
    columns = {
        "visit_id": [f"{k + 1:05d}" for k in who],
        "patient": [f"Zoë {k // 4}" for k in who],
        "seen": (pd.Timestamp("2024-01-05 09:00:07") + pd.to_timedelta(who * 40_013, "s")),
        "clinic": np.array(list("ABC"))[who // 4 % 3],
        "glucose": glucose,
        "s": 1 * (y & (rng.random(n) < 0.4)),
    }
    return pd.DataFrame(columns | {"who": who, "y": y}, index=who)


def saved(table, how="plain"):
    table = table.drop(columns=SECRET, errors="ignore")
    if how == "plain":
        return table.to_csv(index=False).encode()
    table = table.assign(seen=pd.to_datetime(table["seen"]), glucose=table["glucose"].astype(float))
    if "visit_id" in table:
        table["visit_id"] = table["visit_id"].astype(int)
    if how == "workbook":
        table.to_excel(data := io.BytesIO(), index=False)
        return data.getvalue()
    table = table.assign(seen=table["seen"].dt.strftime("%d.%m.%Y %H:%M")).round(2)
    return table.to_csv(index=False, sep=";", decimal=",").encode("cp1252")


def checked(opened, table, n):
    """Draw a round, and let the truth answer it."""
    opened.record.add(opened.next_round(n).events)
    asks = opened.waiting()
    truth = table["y"].to_numpy()[opened.rows.positions(ask.key for ask in asks)]
    answers = {ask.key: "yes" if y else "no" for ask, y in zip(asks, truth, strict=True)}
    sheet = sheet_to_fill(opened.history, opened.rows, asks, "Ann", answers)
    opened.take(sheet, "sheet.csv")
    return sheet


class Unprinted(dict):
    __repr__ = object.__repr__


@pytest.fixture(scope="module")
def begun(open_review, small_forests):
    """With an id and without: the table, its sheet, its review file, and who was checked."""
    made = Unprinted()
    for has_id in (True, False):
        table = visits(400).drop(columns=[] if has_id else "visit_id")
        opened = open_review(saved(table))
        opened.keep_table("visits.csv", saved(table))
        sheet = pd.read_csv(io.BytesIO(checked(opened, table, 80)), dtype=str).fillna("")
        made[has_id] = table, sheet, opened.record.to_bytes(), table.index[opened.review().checked]
    return made


def labeling(table, rows):
    return table.assign(s=table["s"].mask(rows, 1))


def changed(table, change, rng, asked):
    if change == "sorted":
        return table.sample(frac=1, random_state=rng)
    if change in ("appended", "prepended"):
        more = visits(40, 1000 if change == "appended" else 2000)[table.columns]
        return pd.concat([table, more] if change == "appended" else [more, table])
    if change == "shorter":
        return table[rng.random(len(table)) < 0.85]
    if change == "relabeled":
        return labeling(table, table["y"] & table.index.isin(asked))
    if change == "renumbered" and "visit_id" in table:
        return table.assign(visit_id=np.arange(1, len(table) + 1))
    return table.assign(glucose=table["glucose"] + 5 * (rng.random(len(table)) < 0.05))


CHANGES = ["sorted", "appended", "prepended", "shorter", "relabeled", "corrected", "renumbered"]
SAVES = st.sampled_from(["plain", "workbook", "german"])


with_any_changes = given(
    st.lists(st.sampled_from(CHANGES), unique=True, max_size=4),
    st.booleans(),
    st.sampled_from(["file", "sheet", "sheet without its design"]),
    SAVES,
    SAVES,
    st.integers(0, 999),
)


def verdicts_stay_on_their_rows(
    begun, open_review, changes, has_id, source, table_save, sheet_save, seed
):
    (first, sheet, file, asked), rng = begun[has_id], np.random.default_rng(seed)
    table = first
    for change in changes:
        table = changed(table, change, rng, asked)
    sheet = sheet.sample(frac=1, random_state=rng)
    sheet = sheet.drop(columns=DESIGN) if "without" in source else sheet
    given = file if source == "file" else saved(sheet, sheet_save)
    review = open_review(saved(table, table_save), given).review()

    answered = table[review.checked]
    assert set(answered.index) <= set(asked)
    assert (review.verdicts[review.checked] == answered["y"]).all()
    there = table[table.index.isin(asked) & (("without" not in source) | (table["s"] == 0))]
    lost = there.index.difference(answered.index)
    if has_id and "renumbered" not in changes:
        assert lost.empty
    else:  # only a row with a corrected cell may be lost, and it is named
        assert (there["glucose"][lost] != first["glucose"][lost]).all()
    if len(lost):
        assert "could not be identified" in " ".join(review.notes)


test_no_verdict_ever_lands_on_another_row = settings(max_examples=15)(
    with_any_changes(verdicts_stay_on_their_rows)
)
test_nor_after_many_more_changes = pytest.mark.slow(
    settings(max_examples=100)(with_any_changes(verdicts_stay_on_their_rows))
)


@pytest.mark.parametrize("source", ["file", "sheet"])
@pytest.mark.parametrize("then", ["prepended", "shorter"])
def test_ids_that_were_renumbered_need_not_count_the_rows(begun, open_review, source, then):
    changes = ["sorted", "renumbered", then]
    verdicts_stay_on_their_rows(begun, open_review, changes, True, source, "plain", "plain", 0)


def test_identical_rows_each_keep_a_verdict_of_their_own(open_review):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(3, size=(300, 3)), columns=list("abc"))
    table = table.assign(y=table["a"] == 2, s=1 * ((table["a"] == 2) & (rng.random(300) < 0.4)))
    opened = open_review(saved(table))
    opened.keep_table("t.csv", saved(table))
    sheets = [checked(opened, table, 40) for _ in range(2)]
    before = opened.review()
    relabeled = labeling(table, before.verdicts == 1)
    for sources in (sheets, [opened.record.to_bytes()]):
        same = open_review(saved(relabeled), *sources).review()
        np.testing.assert_array_equal(same.verdicts, before.verdicts)
        moved = open_review(saved(table[::-1]), *sources).review()
        assert hidden_count(moved) == hidden_count(before) and moved.n_random == 80


@pytest.mark.parametrize("source", [1, 2], ids=["sheet", "file"])
def test_the_count_after_each_plain_change(begun, open_review, source):
    table, asked = begun[True][0], begun[True][3]
    given = begun[True][source]

    def count(table):
        return np.array([*vars(hidden_count(open_review(saved(table), given).review())).values()])

    before, found = count(table), table["y"] & table.index.isin(asked)
    assert count(table[::-1]) == pytest.approx(before)
    assert count(labeling(table, found)) == pytest.approx(before - found.sum())
    assert count(table[~found]) == pytest.approx(before - found.sum())
    assert count(table[found | ~table.index.isin(asked)]) == pytest.approx(before)
    later = table.index[table["y"] & (table["s"] == 0) & ~found][:5]
    assert count(labeling(table, table.index.isin(later))) == pytest.approx(before - 5)
    longer = count(pd.concat([table, visits(30, 1000).assign(s=0)]))
    unlabeled = np.sum(table["s"] == 0)
    assert longer == pytest.approx([before[0] * (1 + 30 / unlabeled), before[1], before[2] + 30])


@pytest.mark.parametrize("source", [1, 2], ids=["sheet", "file"])
def test_new_rows_get_a_small_top_up_and_the_order_goes_on(begun, open_review, source):
    table = pd.concat([begun[True][0], visits(100, 1000)]).sample(frac=1, random_state=0)
    opened = open_review(saved(table), begun[True][source])
    wide, top_up = hidden_count(opened.review()), opened.next_round(500).top_up
    assert unsampled_rows(opened.review()) == np.sum((table.index >= 1000) & (table["s"] == 0))
    assert 10 <= top_up <= 25 and "until a top-up" in opened.review().notes[-1]
    checked(opened, table, top_up)
    review = opened.review()
    assert np.sum(review.checked & (table.index >= 1000)) == top_up and not unsampled_rows(review)
    count = hidden_count(review)
    assert count.high - count.low < (wide.high - wide.low) / 2
    copy = open_review(saved(table), sheet_of_all(opened.history, opened.rows)).review()
    assert vars(hidden_count(copy)) == pytest.approx(vars(count))
    checked(opened, table, 500)
    assert hidden_count(opened.review()).estimate == np.sum(table["y"] & (table["s"] == 0))


def test_the_file_says_what_changed_and_a_row_that_returns_has_its_verdict(begun, open_review):
    table, _, file, asked = begun[True]
    record, gone = ReviewFile(content=file), asked[0]
    later = pd.concat([table.drop(gone), visits(2, 1000)])
    later.loc[asked[1], "clinic"] = "D"
    opened = open_review(saved(later), record=record)
    opened.keep_table("later.csv", saved(later))
    said = " ".join(opened.review().notes)
    assert "2 rows added, 1 row removed or not identified" in said and "1 row corrected" in said
    assert f"row {gone + 1} (“{gone + 1:05d}”)" in said
    back = open_review(saved(table, "german"), record=record).review()
    assert set(table.index[back.checked]) == set(asked)


def test_a_given_id_follows_a_row_whose_every_cell_was_corrected(begun, open_review):
    table, sheet, _, asked = begun[True]
    table = table.copy()
    table.loc[asked[0], ["patient", "clinic", "glucose"]] = "Bo", "D", 1.0
    assert not open_review(saved(table), sheet).review().checked[asked[0]]
    assert open_review(saved(table), sheet, id="visit_id").review().checked[asked[0]]
    with pytest.raises(InputError, match="“patient” repeats “Zoë 0” in row 3"):
        open_review(saved(table), id="patient")


def test_a_file_is_refused_for_another_table_or_question(begun, open_review):
    table, _, file, _ = begun[True]
    other = visits(400, 5000).assign(visit_id=table["visit_id"].to_numpy())
    with pytest.raises(InputError, match=r"is of “visits\.csv”, and only 0 rows"):
        open_review(saved(other), file)
    record = ReviewFile(content=file)
    record.keep_settings({"question": {"label": "ill", "positive": ["yes"]}})
    with pytest.raises(InputError, match="“yes” in “ill”"):
        open_review(saved(table), record=record)


@pytest.mark.parametrize("source", [1, 2], ids=["sheet", "file"])
def test_a_table_that_shares_only_its_ids_is_refused(begun, open_review, source):
    other = begun[True][0][["visit_id", "s"]].assign(amount=np.arange(400) % 17)
    for given_id in (None, "visit_id"):
        with pytest.raises(InputError, match="Use that table"):
            open_review(saved(other), begun[True][source], id=given_id)


def test_an_id_that_only_counts_is_not_borne_out_by_flags_that_are_nearly_always_off(open_review):
    rng = np.random.default_rng(0)
    flags = pd.DataFrame(1 * (rng.random((200, 8)) < 0.03)).add_prefix("flag")
    table = flags.assign(a=rng.normal(size=200), b=rng.normal(size=200), s=1 * (flags.index < 30))
    sheet = table.assign(id=range(1, 201))[[n in (50, 60, 70, 198) for n in range(200)]]
    review = open_review(
        table.drop(198).assign(id=range(1, 200)), sheet.assign(verdict="no")
    ).review()
    assert np.flatnonzero(review.checked).tolist() == [50, 60, 70]


@pytest.mark.parametrize("source", [1, 2], ids=["sheet", "file"])
def test_new_and_ignored_columns_may_change_throughout(begun, open_review, source):
    table, asked = begun[False][0], begun[False][3]
    later = table.assign(note=table["who"] % 7, clinic=table["clinic"] + "2")[::-1]
    review = open_review(saved(later), begun[False][source], roles={"clinic": "ignore"}).review()
    assert set(later.index[review.checked]) == set(asked)


def test_a_stamp_on_every_row_identifies_none(open_review):
    table = visits(100).drop(columns="visit_id")
    sheet = saved(table[table["s"] == 0][:9].assign(exported="May", verdict="no"))
    assert open_review(saved(table.assign(exported="June")), sheet).review().n_chosen == 9


@pytest.mark.parametrize("source", ["sheet", "file"])
def test_rows_that_a_lost_column_told_apart_get_no_verdict_by_guess(open_review, source):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(14, size=(500, 4)), columns=list("abcd"))
    table = table.drop_duplicates().assign(y=lambda t: t["d"] > 8, s=lambda t: 1 * (t["d"] > 11))
    opened = open_review(saved(table))
    opened.keep_table("t.csv", saved(table))
    sheet, asked = checked(opened, table, 100), table.index[opened.review().checked]
    given = sheet if source == "sheet" else opened.record.to_bytes()
    in_place = open_review(saved(table.drop(columns="d")), given).review()
    assert set(table.index[in_place.checked]) == set(asked)
    moved = table.sort_values("d")
    review = open_review(saved(moved.drop(columns="d")), given).review()
    assert set() < set(moved.index[review.checked]) < set(asked)
    assert "could not be identified" in " ".join(review.notes)


def test_one_removed_row_does_not_hide_that_many_were_labeled(begun, open_review):
    table, sheet, _, asked = begun[True]
    later = labeling(table, table["y"] & ~table.index.isin(asked) & (table.index < 200))
    gone = later.index[~later["y"] & ~later.index.isin(asked)][-1]
    whole, shorter = (
        hidden_count(open_review(saved(t), sheet).review()) for t in (later, later.drop(gone))
    )
    assert shorter.estimate == pytest.approx(whole.estimate, abs=1)


@pytest.mark.parametrize("source", [1, 2], ids=["sheet", "file"])
def test_the_same_rows_with_labels_of_another_question_are_refused(begun, open_review, source):
    table, given = begun[True][0], begun[True][source]
    others = 1 * (~table["y"] & (table["who"] % 6 == 0))
    causes = "have none here", "says no for" if source == 1 else "have none here"
    for labels, cause in zip((table["s"] * (table["who"] % 2), others), causes, strict=True):
        with pytest.raises(InputError, match=f"{cause}.*Begin a new review"):
            open_review(saved(table.assign(s=labels)), given)
    slip = table["s"].mask(table.index == table["s"].idxmax(), 0)
    assert open_review(saved(table.assign(s=slip)), given).review().n_random == 80


def test_the_file_grows_with_a_correction_and_not_with_the_table(open_review):
    first = table = visits(3000).drop(columns="seen")
    record, sizes = ReviewFile(), []
    for row in range(6):
        table = table.assign(glucose=table["glucose"].mask(table.index == row, 1.0))
        open_review(saved(table), record=record).keep_table("t.csv", saved(table))
        sizes.append(len(record.to_bytes()))
    assert sizes[-1] < 1.2 * sizes[0] and record.latest("file") == saved(table)
    assert [len(version.keys) for version in record.versions()] == [3000, 1, 1, 1, 1, 1]
    assert set(open_review(saved(first), record=record).rows.keys) == set(
        next(record.versions()).keys
    )


def test_an_ignored_column_is_in_no_sheet_and_leaves_the_review_file(open_review):
    table = visits(200).assign(visit_id=lambda t: "Secret " + t["visit_id"])
    file = saved(table.assign(visit_id=0), "german").replace(b"\n0;", b"\nSecret;")
    opened = open_review(saved(table))
    opened.keep_table("t.csv", saved(table))
    opened.record.add(opened.next_round(20).events)
    assert "Secret" in opened.waiting()[0].title
    for source in (saved(table), file):
        opened = open_review(source, record=opened.record, roles={"visit_id": "ignore"})
        opened.keep_table("t.csv", source)
        record, past, rows = opened.record, opened.history, opened.rows
        outputs = [record.to_bytes(), record.small_copy().to_bytes(), sheet_of_all(past, rows)]
        outputs += [sheet_to_fill(past, rows, opened.waiting()), sheet_to_settle(past, rows, [3])]
        assert not any(b"Secret" in output for output in outputs)
        assert all("visit_id" not in version.cells for version in record.versions())
        stored = read_table(record.latest("file"), **record.settings()["reading"]).frame
        pd.testing.assert_frame_equal(stored, opened.problem.table.frame.drop(columns="visit_id"))


def test_the_shared_notes_name_no_row_no_reviewer_and_no_file(begun, open_review):
    table, sheet, file, asked = begun[True]
    denied = table.index[table.index.isin(asked) & ~table["y"]][:2]
    opened = open_review(
        saved(labeling(table, table.index == denied[0]).drop(denied[1])[::-1]), file
    )
    opened.take(sheet.assign(verdict=sheet["verdict"].replace("yes", "no"), Ann="no"), "Ann.csv")
    notes = opened.review().notes
    assert len(notes) == 6 and all("“" in note for note in notes)
    assert [shared(note).split(".")[0][:60] for note in notes] == [
        "Since the review saw it, the table has had 1 row removed or ",
        f"A sheet corrects its reviewer's verdict on {sum(sheet['verdict'] == 'yes')} rows",
        "A sheet has answers such as yes and no in a column, which is",
        "A sheet was written before the table's rows moved",
        "1 checked row could not be identified in this table",
        "The table's label now contradicts the verdict on 1 row",
    ]
    assert "“" not in " ".join(map(shared, notes)).replace("“verdict”", "")
