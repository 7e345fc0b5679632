"""Ordinary files that a bolder reader would get wrong in silence."""

import csv
import datetime
import gzip
import io
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pucore import InputError, read_table
from pucore._core.wording import DataWarning
from pucore.tables.reading.dates import as_seconds, parse_dates

MEASURES = [f"{10 + 0.7 * k:.1f}" for k in range(30)]


def column(cells, **options):
    csv.writer(written := io.StringIO()).writerows([["n", "v"], *(["a", c] for c in cells)])
    return read_table(written.getvalue().encode(), **options)


def lines(header, row, n=12, last=""):
    return "\n".join([header, *(row(k) for k in range(n)), last]).encode()


def test_a_trailing_separator_moves_no_name():
    table = read_table(lines("case,ill,smoker", lambda k: f"c{k},{'yes' * (k < 3)},no,"))
    assert list(table.frame) == ["case", "ill", "smoker"] and table.frame["ill"].count() == 3


def test_a_short_header_is_shifted_only_on_evidence_or_by_the_option():
    data = lines("who,age,ill", lambda k: f"p{k},{20 + k},no,seen")
    with pytest.raises(InputError, match="option for row names"):
        read_table(data)
    assert list(read_table(data, row_names=False).frame) == ["who", "age", "ill", "column_4"]
    genes = read_table(lines("a\tb", lambda k: f"GENE{k}\t{k}.5\t2"))
    assert list(genes.frame) == ["column_1", "a", "b"]


@pytest.mark.parametrize(
    ("cell", "meant", "other"),
    [
        ('"Old mill', '"Old mill', '15"'),
        (r'"a \"big\" one, red"', 'a "big" one, red', '"plain"'),
        ("'O''Neil, J'", "O'Neil, J", "'plain'"),
    ],
)
def test_other_quotings_lose_no_row(cell, meant, other):
    table = read_table(lines("n,v,s", lambda k: f"{k},{cell if k == 2 else other},no"))
    assert len(table.frame) == 12 and table.frame["v"][2] == meant
    assert any("set the quoting" in note for note in table.notes)


def test_stray_quotes_among_true_ones_are_refused_with_a_way_out():
    cells = {1: '"fine"', 3: '"Old mill', 8: '15"'}
    data = lines("n,v,s", lambda k: f"{k},{cells.get(k, 'x')},no")
    with pytest.raises(InputError, match="line 5 takes 6 lines"):
        read_table(data)
    assert len(read_table(data, quote="none").frame) == 12


@pytest.mark.parametrize("key", ["", "r"])
@pytest.mark.parametrize("cell", ["3 Main St, Apt 2\nSpringfield, IL", "Hi, Bob\nsee you, later"])
@pytest.mark.parametrize("end", ["", ",yes"])
def test_a_cell_of_several_lines_stays_one_cell(key, cell, end):
    table = read_table(lines("n,v" + ",s" * bool(end), lambda k: f'{key}{k},"{cell}"{end}'))
    assert table.cells["v"].tolist() == [cell] * 12


@pytest.mark.parametrize(
    ("header", "ends"), [('"n"\t"v"\t"s"', {}), ("n\tv\ts", {5: ""}), ("n\tv\ts", {5: "\tno\n"})]
)
def test_a_stray_quote_swallows_no_rows_however_untidy_they_are(header, ends):
    cells = {1: '"fine"' if ends.get(5) else "x", 3: '"big', 8: 'wide 5"'}
    data = lines(header, lambda k: f"{k}\t{cells.get(k, 'x')}" + ends.get(k, "\tno"))
    with pytest.raises(InputError, match="mark on line 5 takes"):
        read_table(data)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("record,age,found", "{n},20,yes,seen"),
        ("visit,age,found", "{n},20,yes,remark {n}"),
        ('"patient","age","found"', '"P{n}",20,"yes","remark {n}"'),
        ("sample,age,found", "S{n},20,1,3"),
    ],
)
def test_an_unnamed_last_column_shifts_no_name(header, row):
    with pytest.raises(InputError, match="option for row names"):
        read_table(lines(header, lambda k: row.format(n=k + 1)))


@pytest.mark.parametrize(
    ("header", "row", "doubted"),
    [
        ('"id","w","found"', '"{n}",20,3,"{yes}"', False),
        ("age\tw\tfound", "GENE{n}\t20\t3\tno{yes}", True),
    ],
)
def test_row_names_from_r(header, row, doubted):
    table = read_table(lines(header, lambda k: row.format(n=k + 1, yes="yes" * (k % 2))))
    assert table.frame["w"].tolist() == [3] * 12
    assert any(isinstance(note, DataWarning) for note in table.notes) == doubted


@pytest.mark.parametrize(
    ("real", "odd", "blanked"),
    [
        (range(0, 4000, 100), [-9999], True),
        (range(18, 90), [-99], True),
        (range(18, 90), [-777], True),
        ([1, 2, 3], [-9999], True),
        (range(90, 300, 7), [7777, 9999], False),
        ([1, 2, 3, 4] * 10, [99], False),
        ([9, 19, 29, 49] * 10, [999], False),
        ([1, 2, 3, 5, 8], [99], False),
        (range(9, 200, 10), [999], False),
        ([4.99, 9.99, 14.99, 19.99], [99.99], False),
    ],
)
def test_nines_that_stand_apart_are_doubted_and_blanked_only_on_evidence(real, odd, blanked):
    table = column([*real, *odd] * 3)
    assert set(table.frame["v"].dropna()) == {*real, *([] if blanked else odd)}
    assert isinstance(table.notes[-1], DataWarning)


@pytest.mark.parametrize(
    ("first", "later", "values"),
    [
        (["NA", "EMEA", "APAC"], ["NA"], ["NA"]),
        (["DE", "FR", "other"], ["NA", "DE", "FR"], [np.nan, "DE", "FR"]),
        (["12", "15%"], ["12%"], [12]),
        (["12%", "15%"], ["12%", "3"], [0.12, 3]),
        (MEASURES, [*MEASURES, "999", "999"], [*map(float, MEASURES), 999, 999]),
    ],
)
def test_a_later_file_takes_no_fresh_guess(first, later, values):
    np.testing.assert_equal(column(later, like=column(first)).frame["v"].tolist(), values)


def test_a_later_file_with_another_decimal_mark_is_doubted():
    table = read_table(b"a;v\n1,5;1,234\n0,2;2,125\n", like=read_table(b"a,v\n1.5,2.5\n2,3.5\n"))
    assert table.frame["v"].tolist() == [1.234, 2.125] and isinstance(table.notes[-2], DataWarning)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["139.495", "153.656", "101", "121"], [139.495, 153.656, 101, 121]),
        (["1", "1,5", "2", "2,5", "5"], [1, 1.5, 2, 2.5, 5]),
        ([*range(60, 90), *["90+"] * 8], [*range(60, 90), *[90] * 8]),
        (["4.5", "'-2.25", "'+3", "7"], [4.5, -2.25, 3, 7]),
        (["POS", "NEG", "NA"], ["POS", "NEG", np.nan]),
        (["0:01:00"] * 11 + ["tbd"], [60] * 11 + [np.nan]),
    ],
)
def test_a_value_changes_only_on_evidence(cells, values):
    table = read_table(lines("n;v", lambda k: f"a;{cells[k]}", len(cells)))
    np.testing.assert_equal(table.frame["v"].tolist(), values)


def test_many_versions_that_merge_are_doubted():
    assert isinstance(column([f"1.{k}" for k in range(1, 20)]).notes[-1], DataWarning)


def test_codes_for_no_data():
    cells = [*MEASURES, "-9999.0", "-9999", "NA"]
    found = column(cells)
    assert found.frame["v"].isna().sum() == 3 and any(
        isinstance(n, DataWarning) for n in found.notes
    )
    assert column(cells, missing=[-9999]).frame["v"].isna().sum() == 3
    assert column(cells, missing=[]).frame["v"].min() == -9999
    assert column(["-9999", "11"], like=found).frame["v"].isna().tolist() == [True, False]
    assert "No cell holds" in column(MEASURES, missing=[-1]).notes[-1]
    with pytest.raises(InputError, match="must be a list"):
        column(cells, missing=-9999)


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "2.4.11", "3.1.12"],
        ["1E2", "2E3", "4E5"],
        ["Marketing 2021", "Junior 2020"],
        ["1:10", "1:20", "1:100"],
        ["250.1", "250.10", "401.9"],
        ["038.9", "401.9", "428.0"],
        ["AA", "Aa", "aa", "Bb"],
        ["NA", "APAC", "EMEA"],
        ["Na", "K", "Cl"],
        [f"1:{k}" for k in range(10, 40)],
        ["1", "2", "1,2", "3", "1,3"],
        ["<5", ">5", "5"],
        ["1", "2", "1,2"],
        ["1E2", "2E3", "12"],
        ["250.1", "250.10", *(f"4{k}.9" for k in range(10, 30))],
        ["038.9", *(f"4{k}.9" for k in range(10, 30))],
        [*map(str, range(20)), *["refused", "pending"] * 90],
        [*map(str, range(60, 90)), *["over 89"] * 8],
        [*map(str, range(60, 90)), "10-15"],
        [*(f"0{k}" for k in range(100, 130)), "pending"],
        [f"{year}-{year % 100 + 1:02}" for year in range(2002, 2010)],
        [f"{year}-{year % 100 + 1:02}" for year in range(2000, 2013)],
        [*(f"2021-03-{day}" for day in range(10, 30)), "2021-02-30"],
    ],
)
def test_codes_stay_as_typed(cells):
    assert column(cells * 5).frame["v"].tolist() == cells * 5


@pytest.mark.parametrize(
    ("cell", "value"), [("<0.5", 0.5), (">= 200", 200), ("Inf", np.nan), ("not done", np.nan)]
)
def test_many_odd_cells_do_not_cost_a_measurement(cell, value):
    np.testing.assert_equal(column(MEASURES + [cell] * 8).frame["v"].iloc[-1], value)


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("17JAN2023:00:00:00", None),
        ("Tuesday, January 17, 2023", None),
        ("20230117", None),
        ("2023-01-17 00:00:00 CEST", None),
        ("44943", "date"),
    ],
)
def test_more_forms_of_a_date(cell, kind):
    table = column([cell] * 3, kinds={"v": kind} if kind else {})
    assert table.frame["v"][0] == pd.Timestamp("2023-01-17")


def test_times_and_centuries():
    assert column(["01:00:05", "1 day, 0:00:00"]).frame["v"].tolist() == [3605, 86400]
    assert column(["0001-01-01", "9999-12-31"]).frame["v"].dt.year.tolist() == [1, 9999]
    born = column(["5/28/39", "1/17/05"])
    assert born.frame["v"].dt.year.tolist() == [1939, 2005] and "century" in born.notes[-1]


@pytest.mark.parametrize(
    ("words", "encoding", "enough"),
    [
        *((words, "cp1252", True) for words in ("Köln São", "°C", "Maße", "£5 a day", "très", "½")),
        ("Иван Москва", "cp1251", False),
        ("北京 上海 年龄", "gbk", False),
        ("Łódź", "cp1250", False),
        ("男", "shift_jis", False),
    ],
)
def test_a_legacy_encoding_is_a_guess_that_can_be_overridden(words, encoding, enough):
    data = lines("BMI,v", lambda k: f"{k},{words}").decode().encode(encoding)
    table = read_table(data)
    assert any(isinstance(note, DataWarning) and "--encoding" in note for note in table.notes)
    assert not enough or table.frame["v"][0] == words
    assert read_table(data, encoding=encoding).frame["v"][0] == words


def test_a_merged_block_gives_its_value_to_each_row_of_data():
    sheet = (book := openpyxl.Workbook()).active
    for row in [["n", "site", "x"], *([k, "North", None] for k in range(6)), [], ["Source: us"]]:
        sheet.append(row)
    sheet.merge_cells("B2:C7")
    sheet.merge_cells("A9:C11")
    book.save(written := io.BytesIO())
    assert read_table(written.getvalue()).frame["site"].tolist() == ["North"] * 6


def test_a_workbooks_own_types_are_believed():
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["site", "gravity", "seen"])
    for k in range(6):
        seen = datetime.date(2023, 1, 17) if k else 44943
        sheet.append(["North" if k % 3 == 0 else None, 1.025 if k else "1,5", seen])
    sheet.merge_cells("A2:A4")
    book.save(written := io.BytesIO())
    frame = read_table(written.getvalue()).frame
    assert frame["site"].isna().tolist() == [False] * 4 + [True] * 2
    assert frame["gravity"].tolist() == [1.5] + [1.025] * 5 and frame["seen"].nunique() == 1


@pytest.mark.parametrize(
    ("data", "names", "rows"),
    [
        (lines("id,Age?,Pets?,\n,Open answer,Cat,Dog", lambda k: f"{k},4{k},Cat,Dog"), "Dog", 12),
        (lines("a\tb\tc\nreal\treal\tword\n\t\tclass", lambda k: f"{k}\t2\tx"), "c", 12),
        (lines("n,kind,s", lambda k: f"{k},a" + ",yes" * (k % 4 == 0)), "s", 12),
        (lines("n,kind,s", lambda k: f"{k},a,no", last='\nINFO,"Counts are rounded."'), "s", 12),
        (lines("  age   kind    s", lambda k: f"   4{k % 9}   {'big ' * (k % 2)}b   no"), "s", 12),
        (lines("site,n", lambda k: f"s{k},{k}", 6, "\nAutumn,\n\nsite,n\ns0,4\ns1,5"), "n", 8),
        (lines("a\tb\tc\nc\td\td\n\t\tclass", lambda k: f"{k}\tf\tno"), "c", 12),
        (lines("n,v,s", lambda k: f"{k},a,no", last="\nBy ACME Ltd, London, for all"), "s", 12),
        (lines("n,v,s", lambda k: f"{k},a,no", last="*** End of report ***"), "s", 12),
        (lines("n,v,s", lambda k: f"k{k},a,no", last="Draft,,\nAll were weighed,,"), "s", 12),
        (lines("n,v,s", lambda k: f"{'ab'[k % 2]},4,no", last="Note: ours,,\nDraft,,"), "s", 12),
        (lines("n,v,s", lambda k: f"{'ab'[k % 2]},4,no", last="New York,,"), "s", 13),
        (lines("n,v,s", lambda k: f"k{k},4,no", last="k12,,"), "s", 13),
        (lines("n,v,s\n,mg,", lambda k: f"{k},{k}.5,no"), "s", 12),
        (lines("n,v,s", lambda k: f"{k},a,no", last="\n© ACME, 2023\nhttps://a.org"), "s", 12),
    ],
)
def test_rows_that_are_not_data(data, names, rows):
    frame = read_table(data).frame
    assert (frame.columns[-1], len(frame)) == (names, rows)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("age,w,s", "\nw,age,s"),
        ("age,w,s", "w,age,s"),
        ("a,b,c", "\nx,y,z"),
        ("age,s", "\nage,w,s"),
    ],
)
def test_a_second_table_is_refused(first, second):
    below = lines(second, lambda k: f"{k},{k + 30},no", 20).decode()
    data = lines(first, lambda k: f"{k}," * first.count(",") + "no", 6, below)
    with pytest.raises(InputError, match="A second table begins"):
        read_table(data)
    assert list(read_table(data, skip_rows=7).frame) == second.strip().split(",")


@pytest.mark.parametrize("last", ["Mean Girls,2004,97", "Total Recall,1990,113", "Total,,9"])
def test_no_word_makes_a_row_a_total(last):
    data = lines("film,year,minutes", lambda k: f"Film {k},{1990 + k},{90 + k}", last=last)
    assert len(read_table(data).frame) == 13


def people(last):
    return lines(
        "name,age,bmi,ill", lambda k: f"P{k},{20 + k},2{k % 3}.5,{'yes' * (k < 4)}", 12, last
    )


def test_a_total_may_have_a_mean_and_a_count_beside_its_sum():
    assert len(read_table(people("All,306,21.5,4")).frame) == 12


@pytest.mark.parametrize(
    "below", ["Average,25.5,21.5,", "\nCount,12,,", "\nSource: us,,,\nPrinted,2024-01-01,,"]
)
def test_doubtful_rows_at_the_end_are_kept_with_a_warning_that_names_the_option(below):
    table = read_table(people(below))
    assert len(table.frame) == 12 + len(below.strip().splitlines())
    assert any(isinstance(note, DataWarning) and "--skip-footer" in note for note in table.notes)


def test_a_first_row_that_is_taken_for_units_is_named_in_a_warning():
    data = people("").replace(b"P0,20,20.5,yes", b"Zed,refused,refused,")
    assert any(isinstance(note, DataWarning) and "Zed" in note for note in read_table(data).notes)
    assert read_table(data, header=True).frame["name"][0] == "Zed"


def test_no_word_makes_a_file_an_archive_or_a_bitmap():
    mustard = b"n,v\n1,".ljust(256, b"x") + b"mustard\n2,cress"
    for data in (mustard, b"BMI,v\n1,a\n2,b", b"SUBMIT,v\n1,a\n2,b"):
        assert read_table(data).frame.iloc[:, 0].tolist() == [1, 2]


def test_many_times_of_day_are_no_ratios():
    values = column([f"{hour}:30" for hour in range(6, 24)]).frame["v"]
    assert values.tolist() == [3600 * hour + 1800 for hour in range(6, 24)]


def test_vectors_need_no_spaces_and_lists_of_codes_are_no_vectors():
    assert column(["[1.5,-2]", "[0,3]"]).frame["v[1]"].tolist() == [-2, 3]
    codes = pd.DataFrame({"v": [["038", "410"], ["250", "401"]]})
    assert list(read_table(codes).frame) == ["v"]


def test_true_and_false_are_numbers_where_an_earlier_file_had_one_and_zero():
    earlier = column(["1", "0", "1"])
    for later in (b"n,v\na,TRUE\na,false", pd.DataFrame({"n": "a", "v": [True, False]})):
        assert read_table(later, like=earlier).frame["v"].tolist() == [1, 0]


def test_an_endless_line_is_refused_cheaply():
    packed = gzip.compress(b"a," * 2**24, 1)
    tracemalloc.start()
    with pytest.raises(InputError, match="Line 1 is longer than 16 MB"):
        read_table(packed)
    assert tracemalloc.get_traced_memory()[1] < 3 * 2**25
    tracemalloc.stop()


WORDS = st.sampled_from(
    ["mill", "", "a,b", 'say "hi"', '"open', '15"', "it's", "two\nlines", "a\tb"]
)
STYLES = {
    "bare": lambda cell: cell.replace("\n", " ").replace(",", " ").replace("\t", " "),
    "double": lambda cell: '"{}"'.format(cell.replace('"', '""')),
    "backslash": lambda cell: '"{}"'.format(cell.replace('"', '\\"')),
    "single": lambda cell: "'{}'".format(cell.replace("'", "''")),
}


untidy_files = given(
    rows=st.lists(st.tuples(WORDS, st.booleans(), st.integers(0, 1)), min_size=3, max_size=12),
    styles=st.lists(st.sampled_from(list(STYLES)), min_size=1, max_size=2),
    separator=st.sampled_from(",\t"),
    after_header=st.integers(0, 1),
)


@pytest.mark.parametrize("examples", [20, pytest.param(400, marks=pytest.mark.slow)])
def test_no_row_is_lost_or_shifted_without_a_note(examples):
    settings(max_examples=examples)(untidy_files(keeps_its_rows_or_says_so))()


def keeps_its_rows_or_says_so(rows, styles, separator, after_header):
    typed = [["id", "place", "age", "ill", *[""] * after_header]] + [
        [f"r{k}", STYLES[styles[k % len(styles)]](word), f"{20 + k}", "yes" * ill, *[""] * more]
        for k, (word, ill, more) in enumerate(rows)
    ]
    try:
        table = read_table("\n".join(map(separator.join, typed)).encode())
    except InputError:
        return
    meant = [[row[0], *row[2:4]] for row in typed[1:]]
    found = table.cells.reindex(columns=["id", "age", "ill"]).to_numpy().tolist()
    said = " ".join(table.notes)
    assert found == meant or "span several lines" in said or "set the quoting" in said


@pytest.mark.parametrize("first", ["S0,refused,refused", "Avon,<0.5,<0.1", "Avon,ND,ND"])
def test_a_first_row_with_words_among_its_numbers_is_kept(first):
    rows = [first, *(f"S{k},{k}.1,{k}.3" for k in range(1, 29)), "S29,ND,2.5"]
    assert len(read_table(lines("site,lead,zinc", rows.__getitem__, 30)).frame) == 30


@pytest.mark.parametrize(
    ("last", "rows"), [("Sum,66\nMean,5.5", 12), ("Mean,5.5\nSum,66", 12), ("Zoe,\nSum,66", 13)]
)
def test_a_sum_and_a_mean_are_both_skipped(last, rows):
    assert len(read_table(lines("who,visits", lambda k: f"p{k},{k}", last=last)).frame) == rows


def test_a_power_is_not_read_as_more_digits():
    assert column(["10²", "10³", "5"] * 3).frame["v"][0] == "10²"


def test_a_year_and_month_draw_no_note_on_the_century():
    assert not any("century" in note for note in column(["2020-01", "2020-02"]).notes)


def test_a_row_of_zeros_above_a_total_is_kept():
    assert (
        len(read_table(lines("who,ill", lambda k: f"p{k},{int(k < 5)}", last="Sum,5")).frame) == 12
    )


@pytest.mark.parametrize("examples", [25, pytest.param(300, marks=pytest.mark.slow)])
def test_a_cell_is_the_same_date_or_time_alone_as_among_others(examples):
    @settings(max_examples=examples)
    @given(
        st.from_regex(
            r"-?(20[0-9]{2})?[-.,]?[01]?[0-9]?[-.,:e]?[0-2]?[0-9]",
            fullmatch=True,
            alphabet="0123456789-.,:e",
        )
    )
    def check(cell):
        alone, among = pa.array([cell]), pa.array([cell, "1 May 2020", "9:30"])
        np.testing.assert_array_equal(parse_dates(alone), np.array(parse_dates(among))[:, :1])
        np.testing.assert_array_equal(as_seconds(alone), as_seconds(among)[:1])

    check()


def visit(k):
    return [str(30 + k), f"{k % 7}.5", "NS"[k % 2], str(k % 3 // 2), str(int(k % 5 == 0))]


@pytest.mark.parametrize("lost", range(4))
def test_short_rows_whose_cells_have_slid_are_refused(lost):
    def row(k):
        return ",".join(cell for j, cell in enumerate(visit(k)) if j != lost or k % 20 != 5)

    data = lines("age,dose,site,insured,ill", row, 60)
    with pytest.raises(InputError, match="Line 7 has 4 cells"):
        read_table(data)
    assert len(read_table(data, ragged=True).frame) == 60


def test_short_rows_are_read_if_what_remains_fits_its_columns():
    def remarked(k):
        return ",".join(visit(k) if k % 20 == 5 else [*visit(k), f"seen by {k}"])

    def marked(k):
        return ",".join(visit(k)).removesuffix(",0")

    assert read_table(lines("a,b,c,d,e,remark", remarked, 60)).frame["remark"].count() == 57
    assert read_table(lines("a,b,c,d,ill", marked, 60)).frame["ill"].count() == 12
    data = lines("a,b,ill", lambda k: f"{k},{k}.5" if k % 4 else f"{k},{k}.5,yes", 40, "7,yes")
    with pytest.raises(InputError, match="Line 42 has 2 cells"):
        read_table(data)
