"""The walk through an audit, from its example to its report."""

from playwright.sync_api import expect

from tests.browser.steps import download, go_to, scrolls_sideways, settle

A4_PIXELS = 688  # between the margins
MARKS = """() => document.querySelector(".js-plotly-plot").data
    .filter((trace) => trace.name === "At the threshold").map((trace) => trace.x[0])"""


def press(page, button):
    page.get_by_role("button", name=button).click()
    settle(page)


def test_an_audit_from_its_example_to_its_report(visit, browser):
    page = visit("/your-data")
    findings = page.locator(".report-findings")
    press(page, "Audit a model")
    expect(findings).to_contain_text("At least 55% of those flagged are people with diabetes")
    press(page, "Check a sample")
    expect(page.get_by_text("The checks are aimed")).to_be_visible()
    for button in ("Draw them at random", "Let the truth answer", "Measure with these verdicts"):
        press(page, button)
    expect(findings).to_contain_text("Some groups are missed more than others")

    before = page.evaluate(MARKS)
    page.get_by_role("slider", name="Move the threshold").press("PageUp")
    expect(findings).to_contain_text("58% of those flagged are diagnosed")
    settle(page)
    assert [new < old for new, old in zip(page.evaluate(MARKS), before, strict=True)] == [True] * 2

    go_to(page, "Lessons")
    tabs = page.locator(".st-key-lesson button")
    assert tabs.first.bounding_box()["y"] == tabs.last.bounding_box()["y"]
    go_to(page, "Your data")
    expect(page.get_by_role("spinbutton", name="Threshold")).to_have_value("0.4")
    settle(page)
    page.get_by_role("spinbutton", name="Threshold").fill("0.5")  # The click itself commits this.
    report = download(page, "Report (HTML)").read_text()
    assert "flags those at 0.5 or more" in report and "It rests on 150 random checks" in report
    assert not scrolls_sideways(page)

    with browser.new_page() as opened:
        opened.set_content(report)
        opened.evaluate("dispatchEvent(new Event('beforeprint'))")
        widths = "[...document.querySelectorAll('.main-svg')].map((svg) => svg.clientWidth)"
        assert 0 < max(opened.evaluate(widths)) <= A4_PIXELS
        opened.evaluate("dispatchEvent(new Event('afterprint'))")
        opened.set_viewport_size({"width": 390, "height": 844})
        opened.wait_for_function("document.documentElement.scrollWidth <= 390")
