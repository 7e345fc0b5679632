"""The whole path through Your data, from an upload to its downloads."""

import csv
import io
import json

from playwright.sync_api import expect

from pucore import label_positives, make_gaussians
from pucore.cli import main
from tests.browser.steps import (
    add_endless_method,
    choose,
    download,
    go_to,
    settle,
    upload,
)

IMAGE = "![x](/fetched.png) **b** :red[$a$]"
LINK = '<a href="/fetched">go</a><img src=/fetched>'


def hostile_file(n):
    X, y = make_gaussians(n, 3, random_state=0)
    s = label_positives(X, y, "sideways", 3, 0.5, random_state=0).s
    rows = [["id", IMAGE, LINK, "=kind", f"{IMAGE} label"]] + [
        [f"{i:05d}", f"{a:.2f}", f"{b:.2f}", ["NA", "=1+1", LINK][i % 3], IMAGE * labeled]
        for i, ((a, b), labeled) in enumerate(zip(X, s, strict=True))
    ]
    csv.writer(written := io.StringIO()).writerows(rows)
    return rows, written.getvalue().encode()


def upload_hostile(page, content, index=0):
    upload(page, content, "**t**.csv", index)


def test_hostile_names_from_an_upload_to_results_that_outlast_a_trip_and_a_stop(
    visit, browser, tmp_path, capsys
):
    rows, data = hostile_file(200)
    page, requests = visit("/your-data"), []
    page.on("request", lambda request: requests.append(request.url))
    upload_hostile(page, data)
    expect(page.get_by_text("labeled “![x](/fetched.png) **b**")).to_be_visible()
    page.get_by_role("button", name="Compare methods").click()
    expect(page.locator(".report-findings")).to_contain_text(f"where “{IMAGE}” is higher")
    settle(page)
    page.get_by_text("each method's calls in pictures").click()
    expect(page.locator(".st-key-story-calls .pu-up").first).to_have_text(LINK)
    assert page.locator("[data-testid=stMain] :is(a[href*=fetched], img, .katex)").count() == 0

    scores = download(page, "All rows with scores").read_bytes()
    written = list(csv.reader(io.StringIO(scores.decode())))
    assert [row[:5] for row in written] == [
        [f"'{cell}" if cell.startswith("=") else cell for cell in row] for row in rows
    ]
    (tmp_path / "t.csv").write_bytes(data)
    options = ["--label", rows[0][4], "--positive", IMAGE, "--scores", str(tmp_path / "out.csv")]
    assert main(["compare", str(tmp_path / "t.csv"), *options, "--json"]) == 0
    assert (tmp_path / "out.csv").read_bytes() == scores
    for finding in json.loads(capsys.readouterr().out)["findings"]:
        expect(page.locator(".report-findings")).to_contain_text(finding["detail"])

    check_the_report(page, browser, tmp_path, requests)
    check_that_a_choice_and_a_second_file_outlast_a_trip(page)
    check_that_the_results_outlast_a_stopped_update(page)
    assert not [url for url in requests if "fetched" in url]
    expect(visit("/your-data").get_by_text("No file at hand?")).to_be_visible()


def check_the_report(page, browser, folder, requests):
    assert b"Which rows are called positive" not in download(page, "Report (HTML)").read_bytes()
    page.get_by_text("Put people's rows and names in the report").click()
    settle(page)
    (report := folder / "report.html").write_bytes(download(page, "Report (HTML)").read_bytes())
    with browser.new_page(offline=True) as offline:
        offline.on("request", lambda request: requests.append(request.url))
        offline.goto(report.as_uri(), timeout=120_000)
        expect(offline.locator(".annotation-text", has_text=LINK).first).to_be_visible()


def check_that_a_choice_and_a_second_file_outlast_a_trip(page):
    choose(page, "Method, here and below", "PWE")
    settle(page)
    page.get_by_text("Score another file").click()
    upload_hostile(page, hostile_file(7)[1], index=1)
    scored = download(page, "New rows with scores").read_bytes()
    assert scored.count(b"\n") == 8
    go_to(page, "Lessons")
    go_to(page, "Your data")
    expect(page.get_by_text("ranked by PWE")).to_be_visible()
    assert download(page, "New rows with scores").read_bytes() == scored


def check_that_the_results_outlast_a_stopped_update(page):
    page.get_by_text("change settings").click()
    add_endless_method(page)
    page.get_by_role("button", name="Update them").click()
    page.locator(".st-key-stop button").click()
    expect(page.get_by_text("stopped. These results are for your earlier")).to_be_in_viewport()
    expect(page.get_by_text("These files are for your earlier settings")).to_be_visible()
    expect(page.locator(".report-findings")).to_be_visible()


def test_a_comparison_shows_a_first_ranking_and_can_be_stopped(visit):
    page = visit("/your-data")
    assert page.evaluate("window.onbeforeunload === null")
    upload_hostile(page, hostile_file(100)[1])
    page.wait_for_function("window.onbeforeunload !== null")  # A reload would lose the upload.
    expect(page.get_by_role("button", name="Compare methods")).to_be_enabled()
    add_endless_method(page)
    page.get_by_role("button", name="Compare methods").click()
    expect(page.get_by_text("A first look")).to_be_visible()
    page.locator(".st-key-stop button").click()
    expect(page.get_by_text("The comparison was stopped")).to_be_in_viewport()
    expect(page.locator(".report-findings")).to_have_count(0)


def test_verdicts_outlast_pages_files_and_a_reload_on_a_server_that_saves_none(visit):
    rows, data = hostile_file(300)
    page = visit("/your-data")
    upload_hostile(page, data)
    page.get_by_role("button", name="Check a sample").click()
    page.get_by_role("button", name="Draw them at random").click()
    for key, reached in zip("ynnuyzn", (1, 2, 3, 4, 5, 6, 5), strict=True):
        expect(page.get_by_text(f"Check {reached} of 100")).to_be_visible()
        expect(page.locator(".pu-row dt")).to_have_text(rows[0][:4])
        page.keyboard.press(key)
    expect(page.get_by_text("Measured by 4 random checks, which found 1.")).to_be_visible()
    assert page.locator("[data-testid=stMain] :is(a[href*=fetched], img, .katex)").count() == 0

    go_to(page, "Lessons")
    go_to(page, "Your data")
    page.get_by_role("button", name="Back", exact=False).click()
    expect(page.get_by_text("4 on random rows; 1 unsure")).to_be_visible()
    sheet = list(
        csv.DictReader(io.StringIO(download(page, "Download").read_bytes().decode("utf-8-sig")))
    )
    assert [line["verdict"] for line in sheet[:6]] == ["yes", "no", "no", "unsure", "no", ""]
    upload_hostile(page, hostile_file(200)[1])
    expect(page.get_by_role("button", name="Check a sample")).to_be_visible()
    upload_hostile(page, data)
    page.get_by_role("button", name="Check more rows").click()
    expect(page.get_by_text("Check 6 of 100")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Check 6 of 100")).to_be_visible()
    page.get_by_role("button", name="End this round").click()
    expect(page.get_by_text("This round is done")).to_be_visible()
    expect(page.get_by_role("button", name="Draw them at random")).to_be_visible()


def test_pictures_are_shown_in_the_findings_and_on_the_card(visit):
    page = visit("/your-data")
    page.get_by_role("button", name="See it in pictures").click()
    expect(page.locator(".pu-strip img")).to_have_count(36)
    page.get_by_role("button", name="Check a sample").click()
    page.get_by_role("button", name="Draw them at random").click()
    expect(page.locator(".pu-row img")).to_have_js_property("naturalWidth", 24)
    expect(page.get_by_text("pixels[0]")).to_have_count(0)
