"""Tables whose columns have types already, and files that are not plain text."""

import bz2
import decimal
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pucore import InputError, compare, read_table
from pucore.tables.reading import options

FRAME = pd.DataFrame({"town": ["Genève", "Oslo", "Graz"], "dose": [1.005, 0.0, np.nan]})


def stored(write, **how):
    write(written := io.BytesIO(), **how)
    return written.getvalue()


def zipped(name, *litter):
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for member in (name, *litter):
            archive.writestr(member, FRAME.to_csv(index=False))
    return written.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.set_index("town"),
        pa.table(FRAME),  # as polars hands its frames over
        stored(FRAME.to_parquet),
        stored(FRAME.to_feather),
        *(stored(FRAME.to_stata, write_index=False, version=version) for version in (114, 118)),
        zipped("./t.csv", "__MACOSX/._t.csv", "Thumbs.db", "README.txt"),
        zipped("licenses.csv"),
        *(pack.compress(FRAME.to_csv(index=False).encode()) for pack in (bz2, lzma)),
    ],
    ids=lambda source: repr(source)[:12],
)
def test_each_format_gives_the_same_table(source):
    pd.testing.assert_frame_equal(read_table(source).frame, FRAME, check_dtype=False)


def test_an_archive_must_hold_one_table():
    with pytest.raises(InputError, match=r"zip archive that holds “a.csv”.*“b.csv”"):
        read_table(zipped("a.csv", "b.csv"))


def test_typed_values_pass_through_whatever_an_earlier_file_was_like():
    spans, ids = pd.to_timedelta([-90, 5], unit="s"), [10**17 + 1, 10**17 + 2]
    frame = pd.DataFrame({"v": [decimal.Decimal("1.250")] * 2, "span": spans, "id": ids}, [7, 3])
    table = read_table(frame, like=read_table(b"v;w\n1,5;2\n2,5;3\n"))
    assert table.frame.to_dict("list") == {"v": [1.25, 1.25], "span": [-90, 5], "id": ids}
    assert table.cells["id"].tolist() == list(map(str, ids)) and table.index.tolist() == [7, 3]
    assert read_table(pd.DataFrame({"id": [12345678901.0]})).cells["id"][0] == "12345678901"


def test_vectors_are_features_and_binary_data_is_set_aside():
    X = np.random.default_rng(0).normal(size=(200, 3))
    frame = pd.DataFrame(
        {"v": list(X), "shape": b"\xff\x01", "s": X[:, 2] > 1, "age": X[:, 0] ** 2}
    )
    table = read_table(stored(frame.to_parquet))
    np.testing.assert_array_equal(table.frame[["v[0]", "v[1]", "v[2]"]], X)
    assert any("binary data" in note for note in table.notes)
    result = compare(table, label="s", positive="True", methods=["naive"], roles={"v": "ignore"})
    assert [column.name for column in result.problem.columns if column.used] == ["age"]


def test_each_stata_column_takes_its_own_labels_or_none():
    frame = pd.DataFrame({"ill": [0, 1, 1, 0], "age": [31, 45, 90, 52], "why": [1, 2, 3, 1]})
    labels = {"ill": {0: "No", 1: "Yes"}, "age": {90: "90+"}, "why": {1: "a", 2: "b", 3: "b"}}
    table = read_table(stored(frame.to_stata, write_index=False, value_labels=labels))
    assert table.frame.iloc[2].tolist() == ["Yes", 90, 3]


def test_a_sas_transport_file_keeps_its_zeros_and_a_last_row_that_ends_blank(shared_data):
    folder = shared_data / "natural" / "nhanes-raw"
    assert read_table(folder / "HUQ_J.xpt.gz").frame["HUQ051"].min() == 0
    data = gzip.decompress((folder / "GHB_J.xpt.gz").read_bytes())  # 1,040 bytes, then rows of 16
    assert len(read_table(data[: 1040 + 9 * 16 + 8] + b" " * 8).frame) == 10


@pytest.mark.parametrize(
    ("write", "cell", "limit"),
    [("to_feather", 0, "1,000 cells"), ("to_parquet", "x" * 2000, "1 MB")],
)
def test_a_small_file_cannot_unpack_past_the_limits(monkeypatch, write, cell, limit):
    monkeypatch.setattr(options, "MAX_STORED_CELLS", 1000)
    monkeypatch.setattr(options, "MAX_MEGABYTES", 1)
    frame = pd.DataFrame({"a": [cell] * (900 if cell else 1100)})
    with pytest.raises(InputError, match=f"more than {limit}"):
        read_table(stored(getattr(frame, write)))


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.Categorical([b"\xff", b"a"]), ["", ""]),
        ([date(2020, 1, 1), datetime(2020, 1, 1, 5)], ["2020-01-01", "2020-01-01 05:00:00"]),
    ],
)
def test_bins_bytes_and_dates_beside_times_are_read(values, cells):
    assert read_table(pd.DataFrame({"v": values})).cells["v"].tolist() == cells


@pytest.mark.skipif(not hasattr(pa, "uuid"), reason="This version of pyarrow has no UUIDs.")
def test_uuids_tensors_and_endless_dates_are_read():
    columns = {
        "id": pa.array([b"\xc8" * 16] * 2, pa.uuid()),
        "v": pa.FixedShapeTensorArray.from_numpy_ndarray(np.eye(2)),
        "end": pa.array([2**31 - 1, 0], pa.date32()),
    }
    frame = read_table(pa.table(columns)).frame
    assert frame["id"][0].startswith("c8c8c8c8-") and frame["v[1]"].tolist() == [0, 1]
    assert frame["end"].isna().tolist() == [True, False]


@pytest.mark.parametrize("first", [2**53 + 1, -(10**18) - 1])
def test_long_whole_numbers_beside_blanks_keep_every_digit(first):
    frame = pd.DataFrame({"id": pd.array([first, None, first + 2]), "age": [30, 41, 52]})
    for source in (frame, frame.to_csv(index=False).encode()):
        assert read_table(source).frame["id"].dropna().tolist() == [str(first), str(first + 2)]


@pytest.mark.parametrize("blank", [None, []])
def test_any_row_may_lack_its_vector(blank):
    frame = pd.DataFrame({"age": [30, 41, 52], "v": [blank, [1.5, 2], [3, 4]]})
    for source in (frame, frame.to_csv(index=False, na_rep="NA").encode()):
        np.testing.assert_array_equal(read_table(source).frame["v[1]"], [np.nan, 2, 4])


def test_strings_of_digits_stay_text_but_amounts_and_dates_are_read():
    frame = pd.DataFrame(
        {
            "zip": ["90210", "10115", "unknown"],
            "ward": ["7", "12", None],
            "charges": ["29.85", " ", "108"],
            "visits": ["7", "?", "12"],
            "seen": ["2021-03-01", "2021-03-02", "2021-03-03"],
        }
    )
    for source in (frame, stored(frame.to_parquet)):
        kinds = read_table(source).reading.kinds
        assert list(kinds.values()) == ["text", "text", "number", "number", "date"]
    assert read_table(frame, kinds={"ward": "number"}).frame["ward"][1] == 12
    assert read_table(frame, like=read_table(b"ward,w\n1,2\n3,4\n")).frame["ward"][1] == 12


def test_strings_and_categories_as_polars_stores_them():
    views = pa.array(["10115", "90210"], pa.string_view())
    table = pa.table({"zip": views, "area": pa.DictionaryArray.from_arrays([1, 0], views)})
    assert read_table(table).frame.to_numpy().tolist() == [["10115", "90210"], ["90210", "10115"]]


LONG, TIMES = "x" * 2000, 900
REPEATED = pa.DictionaryArray.from_arrays([0] * TIMES, [LONG])


def arrow_file(array):
    table = pa.table({"a": array})
    with pa.ipc.new_file(written := io.BytesIO(), table.schema) as file:
        file.write_table(table)
    return written.getvalue()


def open_document(rows):
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<table:table table:name="a"><table:table-row table:number-rows-repeated="{rows}">'
            f'<table:table-cell office:value-type="string"><text:p>{LONG}</text:p>'
            "</table:table-cell></table:table-row></table:table>",
        )
    return written.getvalue()


def shared_strings():
    cells = '<row><c t="s"><v>0</v></c></row>' * TIMES
    parts = {
        "_rels/.rels": '<Relationships><Relationship Target="xl/workbook.xml" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        "xl/workbook.xml": '<workbook><sheets><sheet name="a" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="r" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/worksheet" '
        'Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/sharedStrings.xml": f"<sst><si><t>{LONG}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return written.getvalue()


REPEATS = {
    "Arrow": lambda: arrow_file(REPEATED),
    "Arrow lists": lambda: arrow_file(pa.ListArray.from_arrays(range(TIMES + 1), REPEATED)),
    "Parquet lists": lambda: stored(pd.DataFrame({"a": [[LONG]] * TIMES}).to_parquet),
    "Stata": lambda: stored(
        pd.DataFrame({"a": [LONG] * TIMES}).to_stata, version=118, convert_strl=["a"]
    ),
    "Stata labels": lambda: stored(
        pd.DataFrame({"a": [1] * TIMES}).to_stata, value_labels={"a": {1: LONG}}
    ),
    "xlsx": shared_strings,
    "ods": lambda: open_document(TIMES),
}


@pytest.mark.parametrize("form", REPEATS)
def test_a_repeated_text_counts_each_time_towards_the_limit(monkeypatch, form):
    data = REPEATS[form]()
    assert len(read_table(data, header=False).frame) == TIMES
    monkeypatch.setattr(options, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="more than 1 MB"):
        read_table(data)


def test_json_lines_with_ever_new_keys_are_refused():
    with pytest.raises(InputError, match="more than 5,000 columns"):
        read_table("\n".join(f'{{"key {k}": 1}}' for k in range(6000)).encode())
