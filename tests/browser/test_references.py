"""The walk of docs/screening.md, from two overlapping exports to a RIS file of finds."""

import rispy
from playwright.sync_api import expect

from tests.browser.steps import (
    download,
    settle,
)


def export(name, numbers):
    def record(k):
        topic = "insulin pumps" if k % 10 == 0 else f"topic{k % 7} method{k % 5}"
        return (
            f"TY  - JOUR\nTI  - Paper {k} on {topic}\nAB  - We study {topic} at site{k % 3}.\n"
            f"AU  - Author {k}\nDO  - 10.1000/x{k}\nER  - \n"
        )

    return {
        "name": name,
        "mimeType": "text/plain",
        "buffer": "\n".join(map(record, numbers)).encode(),
    }


def test_two_exports_and_five_known_papers_give_a_ris_file_of_finds(visit):
    page = visit("/your-data")
    files = page.locator("input[type=file]")
    files.first.set_input_files([export("a.ris", range(100)), export("b.ris", range(60, 160))])
    expect(page.get_by_text("Merged 40 records")).to_be_visible()
    dois = "\n".join(f"https://doi.org/10.1000/X{k}" for k in (0, 10, 20, 30)).encode()
    files.nth(1).set_input_files({"name": "known.txt", "mimeType": "text/plain", "buffer": dois})
    expect(page.get_by_text("matched 4 rows of the table")).to_be_visible()
    page.get_by_label("Or search the table").fill("paper 150 insulin")
    page.keyboard.press("Enter")
    page.get_by_text("Row 191: Paper 150").click()
    expect(page.get_by_text("With 5 labeled rows")).to_be_visible()
    page.get_by_role("button", name="Find them").click()
    page.get_by_role("button", name="Start finding").click()
    expect(page.locator(".pu-row dt")).to_have_text(
        ["title", "abstract", "authors", "doi", "reference_type"]
    )
    for _ in range(14):
        title = page.wait_for_function(
            "document.querySelector('.pu-row dd')?.textContent"
        ).json_value()
        page.keyboard.press("y" if "insulin" in title else "n")
    expect(page.get_by_text("Found 11 positives in 14 checks")).to_be_visible()
    page.reload()
    settle(page)
    records = rispy.load(download(page, "The same as RIS"), encoding="utf-8")
    found = {record["doi"] for record in records}
    assert found == {f"10.1000/x{k}" for k in range(40, 150, 10)}
