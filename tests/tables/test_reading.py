import csv
import datetime
import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pucore import InputError, read_table
from pucore._core.arrays import TEXT
from pucore._core.wording import DataWarning
from pucore.tables.reading import options
from pucore.tables.reading.source import decoded

HEADER = ["id", "town", "age", "income", "joined", "label"]
ROWS = [
    ["007", "Köln", "31", "1200.5", "2024-01-31", "yes"],
    ["008", "Paris", "45", "-80.25", "2023-12-01", "no"],
    ["009", "Köln", "", "1234567.75", "2022-06-15", "no"],
    ["010", "Paris", "28", "950", "2021-02-03", "yes"],
    ["011", "Köln", "52", "0.125", "2020-11-30", "no"],
]
CLEAN = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010", "011"],
        "town": ["Köln", "Paris", "Köln", "Paris", "Köln"],
        "age": [31, 45, np.nan, 28, 52],
        "income": [1200.5, -80.25, 1234567.75, 950, 0.125],
        "joined": pd.to_datetime([row[4] for row in ROWS]).as_unit("us"),
        "label": ["yes", "no", "no", "yes", "no"],
    }
).astype(dict.fromkeys(["id", "town", "label"], TEXT))


def text(rows=(HEADER, *ROWS), separator=",", end="\n", **dialect):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator=end, **dialect).writerows(rows)
    return written.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(written := io.BytesIO())
    return written.getvalue()


def column(cells, separator=";", **overrides):
    rows = [["n", "v"], *(["a", cell] for cell in cells)]
    return read_table(text(rows, separator).encode(), **overrides)


SAME_AS_CLEAN = {
    **{f"separator {mark!r}": text(separator=mark).encode() for mark in ",;\t|"},
    **{f"line end {end!r}": text(end=end).encode() for end in ("\r\n", "\r", "\r\r\n")},
    **{name: text().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be")},
    "gzip": gzip.compress(text().encode()),
    "decomposed accents": text().replace("ö", "o\u0308").encode(),
    "all quoted": text(quoting=csv.QUOTE_ALL).encode(),
    "spaces before quotes": text(quoting=csv.QUOTE_ALL).replace(",", ", ").encode(),
    "spaces around cells": text().replace(",", " , ").encode(),
    "sep line": ("sep=;\n" + text(separator=";")).encode(),
    "title": ("Customers, 2024\n\n" + text()).encode(),
    "title with five commas": ("By Ann, Bob, Cy, Di, Ed, Flo\n" + text()).encode(),
    "padded title": ("Customers,,,,,\nRows,5,,,,\n,,,,,\n" + text()).encode(),
    "comment": ("# made by a, b, c, d and e\n" + text()).encode(),
    "group names": (",Who,Who,Money,Money,Money\n" + text()).encode(),
    "units": text([HEADER, ["", "", "years", "EUR", "", ""], *ROWS]).encode(),
    "dashes for units": text([HEADER, ["", "", "-", "-", "", ""], *ROWS]).encode(),
    "empty rows": text([HEADER, *ROWS[:2], [], [""] * 6, ["  "], *ROWS[2:], [""] * 6]).encode(),
    "totals": text([HEADER, *ROWS, ["Total", "", "156", "1236638", "", ""]]).encode(),
    "remark below": (text() + "\nSource: our own records\n").encode(),
    "code fence": f"```csv\n{text()}```\n".encode(),
    "two files joined": text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]).encode(),
    "trailing separators": text().replace("\n", ",\n").encode(),
    "trailing separator in the header": text([[*HEADER, ""], *ROWS]).encode(),
    "decimal commas": text(separator=";").replace(".", ",").encode(),
    "missing marks": text().replace(",,", ",?,").encode(),
    "mixed case": text().replace("-01,no", "-01, NO ").encode(),
    "workbook": workbook(
        cover=[["Read me"]],
        data=[
            ["Customers"],
            [],
            [None, *HEADER],
            *(
                [None, a, b, int(c) if c else None, float(d), datetime.date.fromisoformat(e), f]
                for a, b, c, d, e, f in ROWS
            ),
        ],
    ),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_each_way_of_saving_gives_the_clean_frame(form):
    pd.testing.assert_frame_equal(read_table(SAME_AS_CLEAN[form]).frame, CLEAN)


def test_paths_and_open_files_are_read_too(tmp_path):
    (path := tmp_path / "données.csv").write_bytes(text().encode())
    for source in (path, str(path), io.BytesIO(path.read_bytes())):
        assert read_table(source).frame.equals(CLEAN)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,234"], [1234.5, 12, 1234]),
        (["1.234,5", "12", "1.234"], [1234.5, 12, 1234]),
        (["1\u202f234,5", "1'000,25"], [1234.5, 1000.25]),
        (["1,23,456.5", "2"], [123456.5, 2]),
        (["$1,200.00", "-$3.50", "($4.00)", "$-5"], [1200, -3.5, -4, -5]),
        (["12,5 €", "3 EUR", "7,5-", "−2"], [12.5, 3, -7.5, -2]),
        (["12.5%", "0", "100 %"], [0.125, 0, 1]),
        ([f"{k},5 kg" for k in range(20)], np.arange(20) + 0.5),
        (["12%", "15"], [12, 15]),
        (["1e3", "+.5", "１２"], [1000, 0.5, 12]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["1", "NA", "n/a", "#DIV/0!", "-"], [1, *[np.nan] * 4]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    np.testing.assert_array_equal(column(cells).frame["v"], values)


def test_an_ambiguous_number_needs_evidence_from_its_own_column():
    table = read_table(b"a;b\n1.005;0,5\n2.500;1")
    assert table.frame["a"].tolist() == [1.005, 2.5]
    assert isinstance(table.notes[-2], DataWarning) and "set the decimal mark" in table.notes[-2]
    assert read_table(b"a\tb\n1,005\t0,5\n2,500\t1").frame["a"].tolist() == [1.005, 2.5]
    assert column(["1.234", "950", "700"]).frame["v"].tolist() == [1234, 950, 700]
    with pytest.raises(InputError, match=r"“1,234” in row 1 is ambiguous.*decimal mark"):
        column(["1,234", "12"], "\t")
    assert column(["1.234", "12"], decimal="comma").frame["v"].tolist() == [1234, 12]
    quoted = column(["1,234", "12"], ",")
    assert quoted.frame["v"].tolist() == [1234, 12]
    assert "to mean 1234" in quoted.notes[-1]


def test_a_stray_word_among_numbers_is_blanked_and_named():
    table = column([*map(str, range(30)), "refused"])
    assert table.frame["v"].isna().tolist() == [False] * 30 + [True]
    assert "“refused” in row 31" in table.notes[-1]


def test_a_cell_with_digits_is_blanked_only_on_request():
    data = ("n,v\n,\n" + "".join(f"a,{cell}\n" for cell in [*range(30), "about 7"])).encode()
    table = read_table(data)
    assert table.frame["v"].iloc[-1] == "about 7"
    assert isinstance(table.notes[-1], DataWarning) and "“about 7” in row 32" in table.notes[-1]
    assert read_table(data, kinds={"v": "number"}).frame["v"].count() == 30


@pytest.mark.parametrize(
    "cells", [["00123", "45678"], ["12345678901234567890", "1"], ["0", "1", "2"] * 10 + ["3+"] * 3]
)
def test_codes_and_scales_stay_text(cells):
    assert column(cells).frame["v"].tolist() == cells


def test_na_is_missing_unless_it_is_a_code_among_codes():
    assert column(["red", "NA", "None"]).frame["v"].isna().tolist() == [False, True, False]
    assert column(["DE", "NA", "FR"]).frame["v"].tolist() == ["DE", "NA", "FR"]
    table = column(["1", "-999", "2"], missing=["-999"])
    assert table.frame["v"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    "cells",
    [
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1.2.2024"],
        ["31 Jan 2024", "February 1, 2024"],
        ["2024/01/31 12:00 AM", "2024-02-01T01:30:00+01:30"],
    ],
)
def test_dates(cells):
    assert column(cells).frame["v"].tolist() == list(pd.to_datetime(["2024-01-31", "2024-02-01"]))


def test_ambiguous_dates_are_not_guessed():
    cells = ["01/02/2024", "03/04/2024"]
    assert column(cells).frame["v"].tolist() == cells
    assert "ambiguous" in column(cells).notes[-1]
    assert column(cells, day_first=True).frame["v"].dt.month.tolist() == [2, 4]
    assert column(cells, day_first=False).frame["v"].dt.month.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("data", "names", "rows"),
    [
        (text(ROWS), [f"column_{j}" for j in range(1, 7)], 5),
        ("y,n,a\nn,y,b\ny,y,a\nn,n,b\n", ["column_1", "column_2", "column_3"], 4),
        ("1,,,\n2,5,6,7\n3,8,9,2\n", [f"column_{j}" for j in range(1, 5)], 3),
        ("0,1,2,3\n.5,.1,.7,1\n.2,.3,.9,0\n", ["0", "1", "2", "3"], 2),
        ("name,2019,2021\na,1.5,2\nb,2.5,3\n", ["name", "2019", "2021"], 2),
        ("1.5,2.5,3.5,4.5,s\n" + ".1,.2,.1,.3,0\n" * 9, ["1.5", "2.5", "3.5", "4.5", "s"], 9),
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], 1),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', ["column_1", "a", "b"], 2),
        (",a\n0,1.5\n1,2.5\n", ["column_1", "a"], 2),
        ("tags,label\na;b;c;d,1\ne;f;g;h,0\ni;j;k;l,0\n", ["tags", "label"], 3),
        ("1,5;2,5\n3,5;4,5\n5,5;1,5\n", ["column_1", "column_2"], 3),
        ("a  b c\n1  2 3 \n4  5 6\n", ["a", "b", "c"], 2),
        ("a,b,c,d\n7,,,\n1,2,3,4\n5,6,7,8\n", ["a", "b", "c", "d"], 3),
        ("a,b,c\nNA,NA,x\n1,2,y\n3,4,z\n5,6,w\n", ["a", "b", "c"], 4),
        ("name,age\nAnn,ask\nBob,31\nCy,45\nDi,28\nEd,33\n", ["name", "age"], 5),
    ],
)
def test_headers(data, names, rows):
    frame = read_table(data.encode()).frame
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_every_guess_can_be_overridden():
    data = "ж\nж:2\n3:04\nTotal:7\n".encode("cp1251")
    given = {"encoding": "cp1251", "separator": ":", "skip_rows": 1, "skip_footer": 0}
    table = read_table(data, header=False, kinds={"column_2": "text"}, **given)
    assert table.frame.to_numpy().tolist() == [["ж", "2"], ["3", "04"], ["Total", "7"]]
    assert list(read_table(b"1,2\n3,4\n", header=True).frame.columns) == ["1", "2"]
    book = workbook(small=[["a"], [1]], large=[["b", "c"], [1, 2]])
    assert list(read_table(book, sheet="small").frame.columns) == ["a"]


def test_a_second_file_is_read_like_the_first():
    first = read_table(b"zip;amount;day\n00123;1,5;31/01/2024\n45678;2,5;01/01/2024\n")
    second = read_table(b"zip;amount;day\n45678;1.250;01/02/2024\n", like=first)
    assert second.frame.iloc[0].tolist() == ["45678", 1250, pd.Timestamp("2024-02-01")]
    first = read_table("Иван,1\nАнна,2\n".encode("cp1251"), encoding="cp1251")
    assert read_table("Анна,3\n".encode("cp1251"), like=first).frame.iloc[0].tolist() == ["Анна", 3]


def far_corner():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(written := io.BytesIO())
    return written.getvalue()


REFUSED = {
    "is empty": b"",
    "no rows": b" \n,,\n",
    "no rows of data": b"a,b,c\n",
    "binary file": np.random.default_rng(0).bytes(2000),
    "application/pdf": b"%PDF-1.7\n",
    "JSON": b'[{"a": 1, "b": 2}]',
    "an SPSS file": b"$FL2@(#) IBM",
    "workbook is damaged": workbook(a=[[1]])[:500],
    "reaches to row 1,048,576": far_corner(),
    "gzip file is damaged": gzip.compress(text().encode())[:40],
    "Line 5 has 2 cells": b'a,b,c\n1,"x\ny",3\n4,5,6\n7,8\n9,1,2\n',
    "Line 3 has 4 cells": b"a,b,label\n1,2,\n1,5,2,\n3,4,yes\n",
    "Line 2 has 2 cells": b"a,b,c\n1,2\n4,5,6\n7,8,9\n",
    "Line 4 has 1 cell": b"a,b,c\n1,2,3\n4,5,6\n7",
    "Line 2 has 3 cells, but the table has 4": b"a,b,c,d\n1,2,3\n4,5,6\n",
    "header on line 1 names 3 columns": b"a,b,c\n1,2,3,4,5\n4,5,6,7,8\n",
    "header on line 1 names 2 columns": b"a,b\n1,200,0\n1,300,1\n",
    "mark on line 2 takes 3 lines": b'a,b,c\n1,"x,3\n4,y,6\n7,"z",9\n',
    "EndNote's tagged format.*as RIS": "%0 Book\r\n%T Owls, again\r\n".encode("utf-16"),
    "BibTeX.*as RIS": b"Scopus\nEXPORT DATE: 1 May\n\n@book{Li2020,\n  title = {Owls},\n}\n",
    "RefWorks.*as RIS": b"RT Journal Article\nSR Electronic(1)\nT1 Owls\n",
    "Ovid.*as RIS": b'Search: "owl"\n\n<1>\nAccession Number\n  12\nTitle\n  Owls\n',
    "Cochrane.*as RIS": b"Record #1 of 2\nID: CN-1\nTI: Owls\n",
    "EndNote XML.*as RIS": b'<?xml version="1.0"?><xml><records><record/></records></xml>',
    "This is JSON": b'{\n  "a": [1, 2]\n}',
    "one JSON document": b'{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}',
    "Line 3 is not a whole JSON object": b'{"a": 1}\n\n{"a": \n',
    "not valid cp1252 text. Set the encoding": "a,b\n女,1\n".encode("shift_jis"),
    "more than 5,000 columns": b"," * 5000 + b"a\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        read_table(REFUSED[cause])


def test_a_wrong_encoding_is_refused_at_its_line():
    with pytest.raises(InputError, match="Line 3 is not valid utf-8"):
        read_table("a,b\nÄÖÜ,1\n".encode() + b"\xe9,2\n", encoding="utf-8")


def test_limits_apply_to_unpacked_bytes_and_to_rows(monkeypatch):
    monkeypatch.setattr(options, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(options, "MAX_ROWS", 500)
    with pytest.raises(InputError, match="more than 1 MB"):
        read_table(gzip.compress(b"1,2\n" * 2**19))
    for row in (b"1,2\n", b'"1",2\r'):
        assert len(read_table(b"a,b\n" + row * 500).frame) == 500
        with pytest.raises(InputError, match="more than 500 rows"):
            read_table(b"a,b\n" + row * 1000)


def test_a_ragged_row_is_named_far_down_a_file():
    with pytest.raises(InputError, match="Line 1,502 has 1 cell"):
        read_table((b"1," * 299 + b"1\n") * 1501 + b"1\n" + (b"1," * 299 + b"1\n") * 3)


CELL = st.text(
    st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from(',;|\t"\r\n')
)


@given(
    cells=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
@settings(max_examples=60)
def test_any_cells_come_back_as_typed(cells, separator, encoding, quoting):
    rows = [[str(number), *pair] for number, pair in enumerate(cells)]
    data = text([["n", "a", "b"], *rows], separator, "\r\n", quoting=quoting).encode(encoding)
    table = read_table(data, decimal="point")
    assert table.cells.to_numpy().tolist() == rows


@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    form=st.sampled_from(["{}", "{} €", "${}"]),
    separator=st.sampled_from(",;\t|"),
)
def test_any_amounts_come_back_as_numbers(cents, marks, form, separator):
    local = str.maketrans(",.", marks)
    cells = [form.format(f"{amount / 100:,.2f}".translate(local)) for amount in cents]
    assert column(cells, separator).frame["v"].tolist() == [amount / 100 for amount in cents]


@given(st.binary(max_size=60) | st.text('a1,;.\t"\r\n -%e/', max_size=60).map(str.encode))
@settings(max_examples=150)
def test_any_bytes_give_a_table_or_a_message(data):
    try:
        table = read_table(data)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert table.frame.shape == table.cells.shape
        assert table.frame.columns.is_unique


def test_csv_spectrum(shared_data):
    files = sorted((shared_data / "csv-spectrum" / "csvs").iterdir())
    assert files
    for file in files:
        expected = json.loads((file.parents[1] / "json" / f"{file.stem}.json").read_bytes())
        assert read_table(file).cells.to_dict("records") == expected


@pytest.mark.parametrize(
    ("data", "numbers"),
    [
        (b'Title\n\nn,v\n1,"a\nb"\n,\n\n2,c\nn,v\n3,d\n,\n', [1, 4, 6]),
        (b"1,2\n,\n3,4\n5,6\n", [1, 3, 4]),
        (workbook(a=[["Title"], [], ["n", "v"], [1, 2], [], [3, 4], [5, 6]]), [1, 3, 4]),
        (CLEAN.iloc[::2], [1, 2, 3]),
    ],
    ids=["text", "no header", "workbook", "frame"],
)
def test_a_rows_number_counts_the_rows_that_were_skipped(data, numbers):
    assert read_table(data).numbers.tolist() == numbers


@pytest.mark.parametrize(
    "start",
    [
        "1.\nTY  - JOUR\nTI  - Owls\nAU  - Li\nPY  - 2020\nER  - \n",
        "PMID- 1\nTI  - Owls\nAB  - They hunt.\nAU  - Li\n",
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Li\nTI Owls\nER\n",
        'id,cite\n1,"See\n@book{Li2020,\n title = {Owls}}"\n',
        "text,label\nRT Ann says hi,1\nRT Bob too,0\n",
    ],
)
def test_other_text_is_not_taken_for_a_refused_format(start):
    assert decoded(start.encode(), None, None)[0] == start.encode()


def test_json_lines_may_have_comments():
    table = read_table(b'# an export\n{"a": 1}\n// more\n{"a": 2}\n')
    assert (table.frame["a"].tolist(), table.numbers.tolist()) == ([1, 2], [2, 4])


def test_json_lines_keep_their_lists_objects_and_mixed_cells():
    records = [
        {"id": "10", "dose": 1.025, "tags": ["ü", "b"], "v": [1, 2.5], "odd": 1},
        {"id": "11", "dose": 2, "tags": [], "v": [3, 4], "odd": "x", "meta": {"by": None}},
        {"dose": None, "id": "12", "v": None, "odd": True, "text": "cut \ud83d"},
    ]
    table = read_table("{}\r\n\r\n{}\r\n{}".format(*map(json.dumps, records)).encode("utf-8-sig"))
    assert table.numbers.tolist() == [1, 3, 4]
    assert table.frame["id"].tolist() == ["10", "11", "12"]
    np.testing.assert_equal(table.frame[["dose", "v[1]"]].to_numpy()[:2], [[1.025, 2.5], [2, 4]])
    assert table.cells[["tags", "odd", "meta", "text"]].to_numpy().tolist() == [
        ['["ü", "b"]', "1", "", ""],
        ["[]", "x", '{"by": null}', ""],
        ["", "True", "", "cut ?"],
    ]
