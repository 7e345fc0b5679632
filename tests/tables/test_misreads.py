"""Ordinary files that a bolder reader would get wrong in silence."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pucore import InputError, read_table
from pucore._core.wording import Doubt

MEASURES = [f"{10 + 0.7 * k:.1f}" for k in range(30)]
FRAME = pd.DataFrame({"town": ["Genève", "Oslo", "Graz"], "dose": [1.005, 0.0, np.nan]})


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


def test_codes_for_no_data():
    cells = [*MEASURES, "-9999.0", "-9999", "NA"]
    found = column(cells)
    assert found.frame["v"].isna().sum() == 3 and any(isinstance(n, Doubt) for n in found.notes)
    assert column(cells, missing=[-9999]).frame["v"].isna().sum() == 3
    assert column(cells, missing=[]).frame["v"].min() == -9999
    assert column(["-9999", "11"], like=found).frame["v"].isna().tolist() == [True, False]
    assert "No cell holds" in column(MEASURES, missing=[-1]).notes[-1]
    odd = column([*MEASURES, *["-777"] * 5])
    assert odd.frame["v"].min() == -777 and isinstance(odd.notes[-1], Doubt)
    with pytest.raises(InputError, match="must be a list"):
        column(cells, missing=-9999)


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "2.4.11", "3.1.12"],
        ["1E2", "2E3", "4E5"],
        ["250.1", "250.10", "401.9"],
        ["038.9", "401.9", "428.0"],
        ["AA", "Aa", "aa", "Bb"],
        ["NA", "APAC", "EMEA"],
        ["1", "2", "1,2", "3", "1,3"],
        ["<5", ">5", "5"],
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
        ("44943", "date"),
    ],
)
def test_more_forms_of_a_date(cell, kind):
    table = column([cell] * 3, kinds={"v": kind} if kind else {})
    assert table.frame["v"][0] == pd.Timestamp("2023-01-17")


def test_times_and_centuries():
    assert column(["01:00:05", "1 day, 0:00:00"]).frame["v"].tolist() == [3605, 86400]
    born = column(["5/28/39", "1/17/05"])
    assert born.frame["v"].dt.year.tolist() == [1939, 2005] and "century" in born.notes[-1]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Иван Москва", "cp1251"),
        ("北京 上海 年龄", "gbk"),
        ("Köln São", "cp1252"),
        ("Łódź", "cp1250"),
    ],
)
def test_a_legacy_encoding_is_right_or_doubted(words, encoding):
    table = read_table(lines("n,v", lambda k: f"{k},{words}").decode().encode(encoding))
    assert table.frame["v"][0] == words or any(isinstance(note, Doubt) for note in table.notes)
    assert encoding == "cp1250" or table.frame["v"][0] == words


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
    ],
)
def test_rows_that_are_not_data(data, names, rows):
    frame = read_table(data).frame
    assert (frame.columns[-1], len(frame)) == (names, rows)


def stored(write):
    write(written := io.BytesIO())
    return written.getvalue()


def as_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data/t.csv", FRAME.to_csv(index=False))
        archive.writestr("__MACOSX/._t.csv", "")


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.set_index("town"),
        pa.table(FRAME),  # as polars hands its frames over
        stored(FRAME.to_parquet),
        stored(FRAME.to_feather),
        stored(lambda file: FRAME.to_stata(file, write_index=False)),
        stored(lambda file: FRAME.to_stata(file, write_index=False, version=118)),
        stored(as_zip),
        *(pack.compress(FRAME.to_csv(index=False).encode()) for pack in (bz2, lzma)),
    ],
    ids=lambda source: repr(source)[:12],
)
def test_each_format_gives_the_same_table(source):
    pd.testing.assert_frame_equal(read_table(source).frame, FRAME, check_dtype=False)


def test_a_sas_transport_file_keeps_its_zeros(shared_data):
    frame = read_table(shared_data / "natural" / "nhanes-raw" / "HUQ_J.xpt.gz").frame
    assert frame["HUQ051"].min() == 0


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


@given(
    rows=st.lists(st.tuples(WORDS, st.booleans(), st.integers(0, 1)), min_size=3, max_size=12),
    styles=st.lists(st.sampled_from(list(STYLES)), min_size=1, max_size=2),
    separator=st.sampled_from(",\t"),
    after_header=st.integers(0, 1),
)
@settings(max_examples=400)
def test_no_row_is_lost_or_shifted_without_a_note(rows, styles, separator, after_header):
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
