import gzip

import pytest
import rispy

from pucore import InputError, read_table
from pucore.tables.references import to_ris

ABSTRACT = "Sleep was measured. TY - no tag here, and a second line follows. It ends."
TITLE = "Größe and sleep in adults: a trial"
EXPORTS = {
    "EndNote": f"\ufeffTY  - JOUR\r\nAB  - {ABSTRACT[:19]}\r\n{ABSTRACT[20:]}\r\nAU  - Doe, J.\r\n"
    f"AU  - Roe, K.\r\nDO  - https://doi.org/10.1000/A1\r\nPY  - 2020\r\n"
    f"TI  - {TITLE}\r\nER  - \r\n",
    "Ovid": f"Search: sleep\n\n1. \nTY  - JOUR\nT1  - {TITLE}\nA1  - Doe, J.\nA1  - Roe, K.\n"
    f"Y1  - 2020//\nN2  - {ABSTRACT}\nDO  - 10.1000/A1\nER  -\nLink: https://example.org/1\n",
    "one space": f"TY - JOUR\nTI - {TITLE}\nAU - Doe, J.\nAU - Roe, K.\nPY - 2020\n"
    f"AB - {ABSTRACT}\nDO - 10.1000/A1\nER -\n",
    "PubMed": f"\nPMID- 77\nOWN - NLM\nDP  - 2020 Nov\nTI  - {TITLE[:15]}\n      {TITLE[16:]}\n"
    f"LID - e12 [pii]\nLID - 10.1000/A1 [doi]\nAB  - {ABSTRACT[:19]}\n      {ABSTRACT[20:]}\n"
    "FAU - Doe, J.\nAD  - A place,\n      far away\nFAU - Roe, K.\n",
    "Web of Science": f"FN Clarivate\nVR 1.0\nPT J\nAU Doe, J.\n   Roe, K.\nTI {TITLE}\n"
    f"AB {ABSTRACT[:19]}\n   {ABSTRACT[20:]}\nPY 2020\nDI 10.1000/A1\nER\n\nEF\n",
    "its table": "PT\tAU\tTI\tAB\tPY\tDI\n"
    f"J\tDoe, J.; Roe, K.\t{TITLE}\t{ABSTRACT}\t2020\t10.1000/A1\n",
}
FIELDS = ["title", "abstract", "authors", "year", "doi"]


def ris(*records):
    lines = ("".join(f"{tag}  - {value}\n" for tag, value in r.items()) for r in records)
    return "".join(f"TY  - JOUR\n{record}ER  - \n\n" for record in lines).encode()


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_each_export_gives_the_record_and_writes_it_back_as_ris(text):
    table = read_table(gzip.compress(text.encode()))
    expected = [[TITLE, ABSTRACT, "Doe, J.; Roe, K.", "2020", "10.1000/A1"]]
    assert table.frame[FIELDS].to_numpy().tolist() == expected
    (record,) = rispy.loads(to_ris(table.cells).decode())
    assert (record["title"], record["abstract"], record["doi"]) == (TITLE, ABSTRACT, "10.1000/A1")
    assert record["authors"] == ["Doe, J.", "Roe, K."]


def test_exports_of_any_format_are_read_together():
    table = read_table([text.encode() for text in EXPORTS.values()])
    assert table.cells["accession"].tolist() == ["77"] and "Merged 5 records" in table.notes[1]
    with pytest.raises(InputError, match="file 2 is none"):
        read_table([ris({"TI": "A"}), b"a,b\n1,2\n"])


def test_records_that_share_a_doi_or_a_title_are_one():
    table = read_table(
        ris(
            {"TI": "Pain after surgery in the young"},
            {"TI": "Editorial", "DO": "10.1000/e1"},
            {"TI": "Schmerz nach Operationen", "DO": "doi:10.1000/P", "AB": "Found later."},
            {"TI": "PAIN after surgery - in the young.", "DO": "10.1000/p"},
            {"TI": "Editorial", "DO": "10.1000/e2"},
            {"AB": "No title."},
            {"AB": "Nor here."},
        )
    )
    assert table.numbers.tolist() == [1, 2, 5, 6, 7]
    assert table.cells["abstract"].tolist() == ["Found later.", "", "", "No title.", "Nor here."]


def test_a_file_that_was_cut_short_is_refused_and_no_record_is_dropped():
    whole = ris({"TI": "One"}, {"TI": "Two"})
    with pytest.raises(InputError, match="middle of record 2"):
        read_table(whole[:-9])
    assert read_table(whole.replace(b"ER  - \n", b"", 1)).cells["title"].tolist() == ["One", "Two"]


def test_a_given_encoding_holds_for_every_export():
    exports = [ris({"TI": title}).decode().encode("cp1250") for title in ("Łódź", "Győr")]
    assert read_table(exports, encoding="cp1250").cells["title"].tolist() == ["Łódź", "Győr"]


def test_too_many_records_are_refused_before_any_is_parsed(monkeypatch):
    monkeypatch.setattr("pucore.tables.reading.options.MAX_ROWS", 2)
    monkeypatch.delattr("rispy.RisParser.parse_lines")
    with pytest.raises(InputError, match="more than 2 rows"):
        read_table(ris(*[{"TI": "A"}] * 3))


def test_a_short_title_is_one_work_only_if_nothing_says_otherwise():
    editorials = [
        {"TI": "Editorial", "AU": who, "PY": year}
        for who, year in [("Doe, J.", "2020"), ("Roe, K.", "2020")]
    ]
    copies = [
        {"TI": "Gout", "AU": who, "AB": "[No abstract available]"} for who in ("Doe, J.", "DOE J")
    ]
    table = read_table(ris(*editorials, *copies))
    assert table.numbers.tolist() == [1, 2, 3] and "abstract" not in table.frame
