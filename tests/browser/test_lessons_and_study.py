import re
from pathlib import Path

from playwright.sync_api import expect

from pucore.experiments.sweep import Sweep, read_results, run_sweep
from pucore.experiments.sweep.results import results_csv
from tests.browser.steps import (
    DARK_PHONE,
    add_endless_method,
    download,
    go_to,
    scrolls_sideways,
    settle,
    upload,
    wait_until,
)

FROZEN = Path(__file__).parents[1] / "stored" / "sweep-format-1.csv"


def test_a_lesson_fits_a_projector_and_works_by_keyboard(visit):
    page = visit("/lessons?lesson=3")
    following = page.get_by_role("button", name="Next")
    expect(following).to_be_in_viewport(ratio=1)
    place = following.bounding_box()
    page.get_by_role("slider").press("End")
    expect(page.locator(".pu-sentence")).to_contain_text("with fair labels")
    expect(page).to_have_url(re.compile("kappa=20"))
    settle(page)
    assert following.bounding_box() == place
    page.get_by_text("Both", exact=True).click()
    page.get_by_text("Were you right?").click()
    expect(page.get_by_text("Right: you said “Both”")).to_be_visible()
    following.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("teach two things")
    expect(page.get_by_text("Under a mild bias, yes")).to_be_hidden()
    page.go_back()
    expect(page.locator(".pu-sentence")).to_contain_text("with fair labels")


def test_a_lesson_on_a_phone(visit):
    page = visit("/lessons?lesson=4&rounds=20", **DARK_PHONE)
    expect(page.locator(".pu-card [data-painted]")).to_have_count(3)
    page.get_by_text("The formula").click()
    expect(page.locator(".katex")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Next").click()
    question = page.get_by_role("heading", name="Which factor is the classifier?")
    expect(question).to_be_in_viewport()
    expect(question).to_be_focused()


def test_a_stopped_sweep_keeps_its_design_and_its_fits_and_downloads_them(visit):
    page = visit("/study")
    seeds = page.get_by_role("spinbutton", name="Seeds")
    seeds.fill("40")  # With so many, the sweep outlasts the test.
    seeds.press("Enter")
    expect(page.get_by_text("2,880 fits")).to_be_visible()
    page.get_by_role("button", name="Run the sweep").press("Enter")
    expect(page.get_by_text(re.compile(r"^[1-9]\d* of 2,880 fits done"))).to_be_visible()
    expect(page.get_by_role("button", name="Stop").locator("visible=true")).to_have_count(1)
    page.get_by_role("button", name="Stop").click()
    stopped = page.get_by_text("Stopped after").inner_text()

    go_to(page, "Lessons")
    go_to(page, "Study")
    expect(seeds).to_have_value("40")
    expect(page.get_by_text(stopped)).to_be_visible()
    assert page.evaluate("window.onbeforeunload !== null"), "a reload should ask first"
    assert f"after {len(read_results(download(page, 'Every fit')))} of" in stopped


def test_a_sweep_ends_when_its_visitor_leaves(visit, endless_events):
    page = visit("/study")
    add_endless_method(page)
    page.get_by_role("button", name="Run the sweep").click()
    wait_until(endless_events)
    page.goto("about:blank")
    wait_until(lambda: endless_events() == ["began", "stopped"])


def test_result_files_open_on_a_phone_with_the_strategy_in_the_box_in_the_charts(visit):
    page = visit("/study", **DARK_PHONE)
    page.get_by_role("radio", name="Open a result file").click()
    upload(page, FROZEN.read_bytes(), "frozen.csv")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    assert r"\begin{tabular}" in download(page, "Table as LaTeX").read_text()
    assert not scrolls_sideways(page)

    small = {"kappas": 10, "pis": 0.5, "seeds": 1, "methods": ("naive", "nnpu")}
    files = [["sideways"], ["confident", "sideways"], ["boundary"], ["uniform", "boundary"]]
    for number, strategies in enumerate(files):
        content = results_csv(run_sweep(Sweep(strategies=strategies, **small), jobs=1)).encode()
        upload(page, content, f"{number}.csv")
        expect(page.get_by_text(f"{number}.csv holds")).to_be_visible()
        settle(page)
        shown = page.get_by_role("combobox", name="Strategy").input_value()
        titles = set(page.locator(".gtitle").all_text_contents())
        assert titles == {f"Two Gaussians · {shown} labeling"}
