import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pucore import InputError
from pucore.review.count import hidden_count
from pucore.review.sheet import is_blank_sheet, read_sheet, write_sheet
from pucore.review.verdicts import Review


@pytest.fixture(scope="module")
def cells(clinic):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1500) % 300, "D")
    columns = {"id": [f"{i:05d}" for i in range(1500)], "seen": days.strftime("%Y-%m-%d")}
    return pd.DataFrame(columns | {"größe": clinic.X[:, 0], "Verdict": "=1+1"}).astype("str")


@pytest.fixture
def sheet(clinic, cells):
    """Sixty rows, with their true verdicts."""
    written = write_sheet(clinic.order.earlier, cells, clinic.review(60).checks)
    return pd.read_csv(io.BytesIO(written), dtype=str, keep_default_na=False)


@pytest.fixture
def read(clinic, cells):
    def read(*sheets, review=clinic.order.earlier, cells=cells):
        for sheet in sheets:
            data = sheet if isinstance(sheet, bytes) else sheet.to_csv(index=False).encode()
            review = read_sheet(review, cells, data, "checked.csv")
        return review

    return read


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
        lambda sheet: sheet[sheet.columns[::-1]].assign(note="asked twice"),
        lambda sheet: sheet[["row", "verdict", "design"]],
        lambda sheet: pd.concat([sheet, sheet[:9]]),
        as_workbook,
        as_german_excel,
        *(
            reworded(*pair)
            for pair in [("Yes ", "NO"), ("y", "n"), ("1.0", "0"), ("TRUE", "FALSE")]
        ),
    ],
)
def test_a_sheet_survives_a_spreadsheet(clinic, sheet, read, resave):
    review = read(resave(sheet))
    np.testing.assert_array_equal(review.verdicts, clinic.review(60).verdicts)
    assert hidden_count(review) == hidden_count(clinic.review(60))


def test_a_users_column_gives_way_and_stays_text(sheet):
    assert list(sheet.columns) == ["row", "id", "seen", "größe", "Verdict_2", "verdict", "design"]
    assert set(sheet["Verdict_2"]) == {"'=1+1"}
    assert (sheet["id"].astype(int) + 1 == sheet["row"].astype(int)).all()


def test_a_half_done_sheet_counts_what_is_done_and_pools_with_its_later_self(clinic, sheet, read):
    half = sheet.assign(verdict=sheet["verdict"].mask(sheet.index >= 30, ""))
    assert hidden_count(read(half)) == hidden_count(clinic.review(30))
    assert len(read(half).waiting) == 30
    assert hidden_count(read(sheet, half)) == hidden_count(clinic.review(60))


def test_rows_added_by_hand_are_chosen(clinic, sheet, read):
    extra = pd.DataFrame({"row": clinic.order.rows[500:505] + 1, "verdict": "yes"})
    review = read(sheet, extra)
    assert (review.n_random, review.n_chosen) == (60, 5)


def flipped(sheet):
    return pd.concat([sheet, sheet[:1].replace({"verdict": {"yes": "no", "no": "yes"}})])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (flipped, "both yes and no for row"),
        (lambda sheet: sheet.assign(verdict="probably"), "is “probably”"),
        (lambda sheet: sheet.drop(columns="verdict"), "no column “verdict”"),
        (lambda sheet: sheet.assign(row="9999"), "rows are 1 to 1,500"),
        (lambda sheet: sheet.assign(row=sorted(sheet["row"])), "sorted without the rest"),
        (lambda sheet: sheet.assign(design=sheet["design"].str[:30]), "damaged"),
        (lambda sheet: sheet.replace("^pucore1", "pucore2", regex=True), "format 2.*Upgrade"),
    ],
)
def test_a_spoilt_sheet_is_refused_by_name(sheet, read, spoil, cause):
    with pytest.raises(InputError, match=f"“checked.csv”.*{cause}"):
        read(spoil(sheet))


def test_a_sheet_of_another_table_is_refused(clinic, cells, sheet, read):
    labeled = np.roll(clinic.s == 1, 1)
    with pytest.raises(InputError, match="another table"):
        read(sheet, review=Review(labeled, ~labeled))
    with pytest.raises(InputError, match="another table"):
        read(sheet, cells=cells[::-1].reset_index(drop=True))


def test_only_a_sheet_with_no_verdict_is_blank(sheet, cells):
    files = sheet.assign(verdict=""), sheet, sheet.drop(columns="design").assign(verdict="")
    files += (sheet.assign(verdict="", second_opinion="yes"),)
    blank = [is_blank_sheet(f.to_csv(index=False).encode(), cells.columns) for f in files]
    assert blank == [True, False, False, False]


def test_a_sheet_of_format_1_keeps_opening():
    """Two strata of 20 and 10 rows, with 1 of 4 and 3 of 4 found: 20/4 + 30/4 hidden."""
    labeled = np.arange(40) < 10
    cells = pd.DataFrame({"x": np.arange(40)}).astype("str")
    path = Path(__file__).with_name("sheet-format-1.csv")
    review = read_sheet(Review(labeled, ~labeled), cells, path, path.name)
    assert (review.n_random, review.n_chosen, review.n_unsure, len(review.waiting)) == (8, 1, 1, 1)
    assert hidden_count(review).estimate == pytest.approx(12.5)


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
