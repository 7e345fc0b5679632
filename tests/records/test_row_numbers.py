"""A row's number finds it in the user's file, although that has empty rows."""

import io

import numpy as np
import pandas as pd
import pytest

from pucore import InputError, compare, read_table
from pucore.records.old_formats import stored_table
from pucore.records.sheets.writing import DESIGN, sheet_to_fill
from pucore.screening.table import found_rows

pytestmark = pytest.mark.usefixtures("small_forests")

NUMBERS = [n for n in range(1, 91) if n % 9 != 3]
LINES = [
    f"{n},{n * 37 % 101 / 7:.2f},p{n},{int(n % 5 == 0)}" if n in NUMBERS else ",,,"
    for n in range(1, 91)
]
FILE = "\n".join(["place,x,name,s", *LINES]).encode()


@pytest.fixture
def sheet(open_review):
    opened = open_review(FILE)
    opened.record.add(opened.next_round(20).events)
    written = sheet_to_fill(opened.history, opened.rows, opened.waiting())
    return pd.read_csv(io.BytesIO(written)).assign(verdict="yes")


def test_the_ranking_has_the_files_numbers():
    ranking = compare(read_table(FILE), label="s", positive=1, methods=["naive"], folds=2).ranking()
    assert ranking["row"].tolist() == ranking["place"].astype(int).tolist()


@pytest.mark.parametrize("dropped", [[], [DESIGN], ["place", "x", "name", "s", DESIGN]])
def test_a_sheet_goes_out_and_comes_back_with_the_files_numbers(open_review, sheet, dropped):
    assert sheet["row"].equals(sheet["place"])
    opened = open_review(FILE, sheet.drop(columns=dropped))
    found = found_rows(opened)
    assert found["row"].tolist() == found["place"].astype(int).tolist() == sorted(sheet["row"])
    assert not opened.moved


@pytest.mark.parametrize("dropped", [[], [DESIGN], ["place", "x", "name", "s"]])
def test_an_earlier_releases_sheet_is_numbered_by_position(open_review, sheet, dropped):
    earlier = sheet.assign(row=np.searchsorted(NUMBERS, sheet["row"]) + 1)
    opened = open_review(FILE, earlier.drop(columns=dropped))
    assert found_rows(opened)["row"].tolist() == sorted(sheet["row"]) and not opened.moved


def test_the_number_of_an_empty_row_is_refused(open_review):
    with pytest.raises(InputError, match=r"holds 12, .* no row of data has that number"):
        open_review(FILE, b"row,verdict\n4,yes\n12,no\n")


def test_the_numbers_survive_in_the_table_that_a_review_stores(open_review):
    opened = open_review(FILE, roles={"name": "ignore"})
    opened.keep_table("visits.csv", FILE)
    table = stored_table(opened.record.latest("file"), opened.record.settings(), opened.rows.cells)
    assert "name" not in table.frame and table.numbers.tolist() == NUMBERS


def test_a_stored_table_keeps_an_encoding_that_an_earlier_release_guessed(open_review):
    text = FILE.decode().replace(",p", ",Иван ")
    opened = open_review(text.encode())
    cells = opened.problem.table.cells
    opened.keep_table("visits.csv", content := text.encode("cp1251"))
    assert stored_table(content, opened.record.settings(), opened.rows.cells).cells.equals(cells)
