import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pucore import InputError
from pucore.records.sheets.reading import is_blank_sheet
from pucore.records.sheets.writing import DESIGN, sheet_of_all, sheet_to_fill, sheet_to_settle
from pucore.review.count import hidden_count
from pucore.review.history import Verdict
from pucore.review.questions import end_of_round, second_opinions
from pucore.review.view import Review


@pytest.fixture(scope="module")
def cells(clinic):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1500) % 300, "D")
    columns = {"id": [f"{i:05d}" for i in range(1500)], "seen": days.strftime("%Y-%m-%d")}
    columns |= {"größe": clinic.X[:, 0], "Verdict": "=1+1", "s": clinic.s}
    return pd.DataFrame(columns).astype("str")


def frame(written):
    return pd.read_csv(io.BytesIO(written), dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def drawn(clinic, cells, open_review):
    opened = open_review(cells, clinic.review(60))
    return frame(sheet_of_all(opened.history, opened.rows)).drop(columns="answered at")


@pytest.fixture
def sheet(drawn):
    """Sixty rows, with their true verdicts."""
    return drawn.assign(reviewer="")


@pytest.fixture
def read(cells, open_review):
    return lambda *sheets, cells=cells, **more: open_review(cells, *sheets, **more).review()


def as_workbook(sheet):
    typed = sheet.astype({"row": int, "id": int, "größe": float, "seen": "datetime64[s]"})
    typed.to_excel(data := io.BytesIO(), index=False)
    return data.getvalue()


def as_german_excel(sheet):
    sheet = sheet.astype({"id": int, "größe": float}).round(4)
    sheet["seen"] = pd.to_datetime(sheet["seen"]).dt.strftime("%d.%m.%Y")
    return sheet.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252")


def reworded(yes, no):
    return lambda sheet: sheet.replace({"verdict": {"yes": yes, "no": no}})


@pytest.mark.parametrize(
    "resave",
    [
        lambda sheet: sheet.sort_values("größe"),
        lambda sheet: sheet[sheet.columns[::-1]].assign(remark="asked twice"),
        lambda sheet: sheet[["row", "verdict", DESIGN]],
        lambda sheet: sheet[["verdict", DESIGN]].rename(columns={DESIGN: "keep"}),
        lambda sheet: sheet.rename(columns=str.upper),
        lambda sheet: pd.concat([sheet, sheet[:9]]),
        as_workbook,
        as_german_excel,
        *(
            reworded(*pair)
            for pair in [("Yes ", "NO"), ("y", "n"), ("1.0", "0"), ("TRUE", "FALSE")]
        ),
        reworded("Include", "exclude"),
    ],
)
def test_a_sheet_survives_a_spreadsheet(clinic, sheet, read, resave):
    review = read(resave(sheet))
    np.testing.assert_array_equal(review.verdicts, clinic.review(60).verdicts)
    assert hidden_count(review) == hidden_count(clinic.review(60))


def test_a_users_column_gives_way_and_stays_text(sheet):
    assert list(sheet.columns) == [
        *("row", "id", "seen", "größe", "Verdict_2", "s", "verdict", "note", "reviewer", DESIGN)
    ]
    assert set(sheet["Verdict_2"]) == {"'=1+1"}
    assert (sheet["id"].astype(int) + 1 == sheet["row"].astype(int)).all()


def test_a_half_done_sheet_counts_what_is_done_and_pools_with_its_later_self(clinic, sheet, read):
    half = sheet.assign(verdict=sheet["verdict"].mask(sheet.index >= 30, ""))
    assert hidden_count(read(half)) == hidden_count(clinic.review(30))
    assert len(read(half).waiting) == 30
    for pooled in (read(sheet, half), read(half, sheet)):
        assert hidden_count(pooled) == hidden_count(clinic.review(60))
        assert pooled.agreement is None
    assert "The earlier verdicts there are kept" in read(sheet, half).notes[0]


def test_rows_added_by_hand_are_chosen(clinic, sheet, read):
    extra = pd.DataFrame({"row": clinic.order.rows[500:505] + 1, "verdict": "yes"})
    review = read(sheet, extra)
    assert (review.n_random, review.n_chosen) == (60, 5)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda sheet: sheet.assign(verdict="probably"), "is “probably”"),
        (lambda sheet: sheet.drop(columns="verdict"), "no column “verdict”"),
        (lambda sheet: sheet[["verdict"]].assign(row="9999"), "rows are 1 to 1,500"),
        (lambda sheet: sheet.assign(**{DESIGN: sorted(sheet[DESIGN])}), "sorted without the rest"),
        (lambda sheet: sheet.assign(**{DESIGN: sheet[DESIGN].str[:-1]}), "damaged"),
        (lambda sheet: sheet.replace("^p2", "p3", regex=True), "format 3.*Upgrade"),
    ],
)
def test_a_spoilt_sheet_is_refused_by_name(sheet, read, spoil, cause):
    with pytest.raises(InputError, match=f"“sheet-1.csv”.*{cause}"):
        read(spoil(sheet))


def test_a_sheet_of_another_table_or_question_is_refused(clinic, cells, sheet, read):
    with pytest.raises(InputError, match="use the label column"):
        read(sheet, cells=cells.assign(s=(clinic.X[:, 2] > 0).astype(int)))
    others = cells.assign(größe=clinic.X[:, 1], seen=cells["seen"].to_numpy()[::-1])
    with pytest.raises(InputError, match="another table"):
        read(sheet, cells=others)


def test_only_a_sheet_with_no_verdict_is_blank(sheet, cells):
    blank = sheet.assign(verdict="")
    files = blank, sheet, blank.drop(columns=DESIGN), blank.assign(second_opinion="yes")
    files += (blank.assign(note="ask Ann"),)
    found = [is_blank_sheet(f.to_csv(index=False).encode(), cells.columns) for f in files]
    assert found == [True, False, False, False, False]


def test_a_sheet_of_format_1_keeps_opening_and_follows_its_rows(read, stored):
    """Two strata of 20 and 10 rows, with 1 of 4 and 3 of 4 found: 20/4 + 30/4 hidden."""
    cells = pd.DataFrame({"x": np.arange(40), "s": 1 * (np.arange(40) < 10)})
    path = stored / "sheet-format-1.csv"
    for table in (cells, cells[::-1]):
        review = read(path, cells=table, roles={"x": "number"})
        assert (review.n_random, review.n_chosen, review.n_unsure) == (8, 1, 1)
        assert len(review.waiting) == 1 and hidden_count(review).estimate == pytest.approx(12.5)
        assert sorted(table["x"][review.verdicts == 1]) == [17, 33, 35, 38, 39]
    with pytest.raises(InputError, match="too few of the table's columns"):
        read(pd.read_csv(path).drop(columns="x"), cells=cells[::-1], roles={"x": "number"})


def test_times_without_their_seconds_still_find_their_rows(read):
    times = pd.Timestamp("2024-01-02") + pd.to_timedelta(np.arange(200) * 1931, "s")
    cells = pd.DataFrame({"opened": times.astype(str), "n": np.arange(200) % 3, "s": 0})
    cells.loc[:19, "s"] = 1
    sheet = cells[50:80].assign(opened=times[50:80].strftime("%-m/%-d/%Y %-H:%M"), verdict="no")
    assert np.flatnonzero(read(sheet, cells=cells[::-1]).checked).tolist() == list(range(120, 150))


def test_a_file_of_ids_and_verdicts_is_enough(read, sheet, cells):
    review = read(sheet[["id", "verdict"]].astype({"id": int}), cells=cells[::-1])
    assert set(cells[::-1]["id"][review.checked]) == set(sheet["id"])


def test_numbers_alone_are_refused_once_the_rows_are_known_to_have_moved(read, sheet, cells):
    numbers = pd.DataFrame({"row": [1500 - np.argmin(cells["s"] == "1")], "verdict": "no"})
    for sheets in ((sheet, numbers), (numbers, sheet)):
        with pytest.raises(InputError, match="by number alone"):
            read(*sheets, cells=cells[::-1])


def test_a_sheet_without_its_design_does_not_spoil_the_sample(read, sheet):
    bare = sheet.drop(columns=DESIGN)
    assert hidden_count(read(bare)) is None
    for intact in (sheet, sheet.assign(verdict="")):
        assert hidden_count(read(bare, intact)) == hidden_count(read(sheet))


def test_a_sorted_half_done_sheet_goes_on_in_the_drawn_order(open_review, cells, sheet):
    half = sheet.assign(verdict=sheet["verdict"].mask(sheet.index >= 30, ""))
    opened = open_review(cells, half.sort_values("größe"))
    rows = opened.rows.positions(ask.key for ask in opened.waiting())
    assert (rows + 1).tolist() == sheet["row"][30:].astype(int).tolist()


def contrary(sheet, lines=5):
    flipped = sheet["verdict"].map({"yes": "no", "no": "yes"})
    return sheet.assign(verdict=flipped.where(sheet.index < lines, sheet["verdict"]))


@pytest.mark.parametrize(
    "sheets",
    [
        lambda sheet: (sheet, contrary(sheet)),
        lambda sheet: (sheet.assign(reviewer="Ann"), contrary(sheet).assign(reviewer="Bob")),
        lambda sheet: (sheet.assign(**{"Bob's verdict": contrary(sheet)["verdict"]}),),
        lambda sheet: (pd.concat([sheet, contrary(sheet)["verdict"]], axis=1),),
    ],
)
def test_disagreements_are_disputes_and_the_interval_covers_both_readings(read, sheet, sheets):
    review = read(*sheets(sheet))
    assert review.disputed == sorted(sheet["row"][:5].astype(int) - 1)
    assert (review.n_random, review.agreement) == (60, pytest.approx(55 / 60))
    low, high = (
        hidden_count(read(sheet.assign(verdict=sheet["verdict"].mask(sheet.index < 5, word))))
        for word in ("no", "yes")
    )
    count = hidden_count(replace(review, opinions={}))
    assert (count.low, count.high) == (low.low, high.high)
    count = hidden_count(review)  # which also allows for what both reviewers missed
    assert count.low == low.low and count.high > high.high


def test_a_reviewer_corrects_their_own_verdict_but_an_old_sheet_cannot_undo_that(read, sheet):
    first, later = sheet.assign(reviewer="Ann"), contrary(sheet, 1).assign(reviewer="ann")
    for review, note in ((read(first, later), "corrects"), (read(first, later, first), "is kept")):
        np.testing.assert_array_equal(review.verdicts, read(later).verdicts)
        assert not review.disputed and note in review.notes[-1]


def test_second_opinions_are_blind_and_disputes_are_settled_by_a_sheet(open_review, cells, sheet):
    opened = open_review(cells, sheet.assign(reviewer="Ann", note="plain to see"))
    opened.record.add(asks := second_opinions(opened.history, opened.rows, 0))
    again = frame(sheet_to_fill(opened.history, opened.rows, asks, "Bob"))
    first = sheet.set_index("id")["verdict"][again["id"]]
    assert (first == "yes").sum() == (sheet["verdict"] == "yes").sum()
    assert (first == "no").sum() == 10 and set(again["verdict"]) == set(again["note"]) == {""}
    assert not second_opinions(opened.history, opened.rows, 0)

    opened.take(again.assign(verdict="no"), "bob.csv")
    disputed = opened.review().disputed
    assert len(disputed) == (first == "yes").sum()
    to_settle = frame(sheet_to_settle(opened.history, opened.rows, disputed))
    assert set(to_settle["opinions"]) == {"Ann says yes (plain to see); Bob says no"}
    opened.take(to_settle.assign(verdict="yes"), "settled.csv")
    settled, whole = opened.review(), sheet_of_all(opened.history, opened.rows)
    count, alone = hidden_count(settled), hidden_count(open_review(cells, sheet).review())
    assert (count.estimate, count.low) == (alone.estimate, alone.low) and count.high > alone.high
    copy = open_review(cells, whole).review()
    assert (hidden_count(copy), copy.opinions) == (hidden_count(settled), settled.opinions)


def test_a_drawn_row_that_another_file_settles_stays_in_the_sample(read, sheet):
    open_rows = sheet.index % 3 == 1
    for word in ("unsure", ""):
        first = sheet.assign(verdict=sheet["verdict"].mask(open_rows, word))
        pooled = read(first, sheet.loc[open_rows, ["row", "verdict"]])
        assert pooled.n_chosen == 0 and hidden_count(pooled) == hidden_count(read(sheet))


def test_deleted_lines_are_skipped_rows_but_a_round_left_half_done_has_none(read, sheet):
    assert read(sheet.drop([3, 4, 20])).n_skipped == 3
    assert (
        read(sheet.assign(verdict=sheet["verdict"].mask(sheet.index // 20 == 1, ""))).n_skipped == 0
    )


def test_a_sheet_with_only_its_positives_is_refused(read, sheet):
    for marked in (sheet[sheet["verdict"] == "yes"], sheet.replace({"verdict": {"no": ""}})):
        with pytest.raises(InputError, match="write no for each"):
            read(marked)


def test_the_whole_table_needs_no_row_numbers(read, clinic, cells):
    verdicts = np.full(len(cells), "", dtype=object)
    verdicts[row := clinic.order.rows[0]] = "yes"
    review = read(cells.drop(columns="Verdict").assign(verdict=verdicts))
    assert np.flatnonzero(review.checked).tolist() == [row]


@pytest.mark.parametrize(("place", "verdict"), [(0, np.nan), (0, "no"), (1, 0), (99, 1)])
def test_chosen_verdicts_are_checked(place, verdict):
    labeled = np.array([False, True])
    with pytest.raises(InputError, match="unlabeled rows, and 1 or 0"):
        Review(labeled, ~labeled).with_chosen([place], [verdict])


def test_an_unsigned_sheet_that_is_edited_is_no_second_reviewer(open_review, cells, sheet):
    opened = open_review(cells)
    opened.take(sheet.assign(verdict=sheet["verdict"].mask(sheet.index > 50, "unsure")), "a.csv")
    opened.take(contrary(sheet, 1), "a.csv")
    review = opened.review()
    assert (review.n_random, len(review.disputed), review.agreement) == (60, 1, None)
    assert len(second_opinions(opened.history, opened.rows, 0)) > 10


def test_a_file_of_scores_only_repeats_the_verdicts_that_it_was_given(read, sheet):
    scored = sheet.drop(columns=[DESIGN, "reviewer"]).assign(p_positive=0.5)
    assert read(sheet.assign(reviewer="Ann"), scored).agreement is None


def test_two_settlements_that_differ_leave_the_row_disputed(open_review, cells, sheet):
    opened = open_review(cells, sheet, contrary(sheet))
    to_settle = frame(sheet_to_settle(opened.history, opened.rows, opened.review().disputed))
    left = []
    for name, answer in (("Cat", "yes"), ("Dan", "no"), ("Eve", "no")):
        opened.take(to_settle.assign(reviewer=name, verdict=answer), f"{name}.csv")
        left.append(len(opened.review().disputed))
    assert left == [0, 5, 0]


def test_the_truth_is_no_reviewer_whatever_its_name(clinic, cells, read):
    table = cells.drop(columns="Verdict").assign(expert_opinion=clinic.y)
    filled = table[table["s"] == "0"][:40].assign(verdict="no")
    assert not read(filled, cells=table, truth="expert_opinion").opinions


def test_a_signed_and_an_unsigned_copy_are_one_reviewer(read, sheet):
    signed = sheet.assign(reviewer="Ann")
    for review in (read(sheet, signed), read(signed, sheet)):
        assert review.agreement is None and hidden_count(review) == hidden_count(read(sheet))


def test_a_colleague_who_is_unsure_does_not_take_a_verdict_away(read, sheet):
    unsure = sheet.assign(verdict=sheet["verdict"].mask(sheet.index < 5, "unsure"))
    np.testing.assert_array_equal(read(sheet, unsure).verdicts, read(sheet).verdicts)


@pytest.mark.parametrize("second_first", [False, True])
def test_a_second_opinion_never_replaces_the_first(open_review, read, cells, sheet, second_first):
    opened = open_review(cells, first := sheet.assign(reviewer="Ann"))
    asks = second_opinions(opened.history, opened.rows, 0)
    again = frame(sheet_to_fill(opened.history, opened.rows, asks, "Bob")).assign(verdict="no")
    sheets = (again, first) if second_first else (first, again.assign(reviewer="Ann"))
    review = read(*sheets)
    assert len(review.disputed) == (sheet["verdict"] == "yes").sum()
    usual = read(first, again)
    assert hidden_count(review) == hidden_count(usual)
    np.testing.assert_array_equal(review.verdicts, usual.verdicts)


def test_the_sheet_of_all_verdicts_adds_nothing_to_its_own_review(open_review, cells, sheet):
    opened = open_review(cells, sheet.assign(reviewer="Ann"))
    asks = second_opinions(opened.history, opened.rows, 0)
    opened.record.add([*asks, *(Verdict(ask.key, "Bob", "no") for ask in asks)])
    before = sum(map(len, opened.history.verdicts.values()))
    opened.take(sheet_of_all(opened.history, opened.rows), "all.csv")
    assert sum(map(len, opened.history.verdicts.values())) == before


def test_a_column_of_answers_that_is_not_read_is_named(read, sheet):
    review = read(sheet.assign(Bob=contrary(sheet)["verdict"]))
    assert not review.disputed and "yes and no in “Bob”, which is not read" in review.notes[0]


@pytest.mark.parametrize("column", ["id", "größe"])
@pytest.mark.parametrize("dropped", [[], [DESIGN]], ids=["with its design", "without"])
def test_a_sheet_with_one_column_sorted_alone_is_refused(read, sheet, column, dropped):
    spoilt = sheet.assign(**{column: sorted(sheet[column])}).drop(columns=dropped)
    with pytest.raises(InputError, match=f"“{column}” are not on the lines of their rows"):
        read(spoilt)


def test_sorted_ids_are_noticed_in_a_part_of_a_sheet(read, sheet):
    with pytest.raises(InputError, match="sorted without the rest"):
        read(sheet.assign(id=sorted(sheet["id"]))[:10])


def test_the_end_of_a_round_keeps_the_second_opinions(open_review, cells, sheet):
    opened = open_review(cells, sheet.assign(verdict=sheet["verdict"].mask(sheet.index > 40, "")))
    opened.record.add(again := second_opinions(opened.history, opened.rows, 0))
    opened.record.add(end_of_round(opened.history))
    assert opened.waiting() == again
