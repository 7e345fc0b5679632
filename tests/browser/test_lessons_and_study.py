import re
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pucore.experiments.sweep import Sweep, read_results, run_sweep
from pucore.experiments.sweep.results import results_csv

FROZEN = Path(__file__).parents[1] / "stored" / "sweep-format-1.csv"
PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}


def scrolls_sideways(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth")


def test_a_lesson_fits_a_projector_and_works_by_keyboard(visit, settle):
    page = visit("/lessons?lesson=3")
    following = page.get_by_role("button", name="Next")
    expect(following).to_be_in_viewport(ratio=1)
    place = following.bounding_box()
    page.get_by_role("slider").press("End")
    expect(page.locator(".st-key-lesson-sentence")).to_contain_text("with fair labels")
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
    expect(page.locator(".st-key-lesson-sentence")).to_contain_text("with fair labels")


def test_a_lesson_on_a_phone(visit):
    page = visit("/lessons?lesson=4&rounds=20", **PHONE)
    expect(page.locator(".pu-card [data-painted]")).to_have_count(3)
    page.get_by_text("The formula").click()
    expect(page.locator(".katex")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Next").click()
    question = page.get_by_role("heading", name="Which factor is the classifier?")
    expect(question).to_be_in_viewport()
    expect(question).to_be_focused()


def test_a_stopped_sweep_keeps_its_fits_and_downloads_them(visit, settle):
    page = visit("/study")
    page.get_by_role("spinbutton", name="Seeds").fill("40")  # so that it outlasts the test
    page.keyboard.press("Enter")
    expect(page.get_by_text("2,880 fits")).to_be_visible()
    page.get_by_role("button", name="Run the sweep").press("Enter")
    expect(page.get_by_text(re.compile(r"^[1-9]\d* of 2,880 fits done"))).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    stopped = page.get_by_text("Stopped after")
    expect(stopped).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Every fit").click()
    assert f"after {len(read_results(download.value.path()))} of" in stopped.inner_text()


def test_a_sweep_ends_when_its_visitor_leaves(visit, server):
    stat = Path(f"/proc/{server.pid}/stat")
    if not stat.exists():
        pytest.skip("needs /proc to see the server's processor time")
    page = visit("/study")
    page.get_by_role("spinbutton", name="Seeds").fill("40")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2,880 fits")).to_be_visible()
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_text("fits done")).to_be_visible()
    page.close()

    def ticks():
        return sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13]))

    # The whole sweep takes over 3,000 ticks of processor time, however busy the machine is.
    start = now = ticks()
    while True:
        time.sleep(1)
        last, now = now, ticks()
        if now - last < 4:
            break
    assert now - start < 500


def test_the_strategy_in_the_box_is_the_one_in_the_charts(visit, settle):
    small = {"kappas": 10, "pis": 0.5, "seeds": 1, "methods": ("naive", "nnpu")}
    page = visit("/study")
    page.get_by_role("radio", name="Open a result file").click()
    settle(page)
    files = [["sideways"], ["confident", "sideways"], ["boundary"], ["uniform", "boundary"]]
    for number, strategies in enumerate(files):
        content = results_csv(run_sweep(Sweep(strategies=strategies, **small), jobs=1)).encode()
        file = {"name": f"{number}.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(f"{number}.csv holds")).to_be_visible()
        settle(page)
        shown = page.get_by_role("combobox", name="Strategy").input_value()
        titles = set(page.locator(".gtitle").all_text_contents())
        assert titles == {f"Two Gaussians · {shown} labeling"}


def test_a_result_file_opens_on_a_phone(visit, settle):
    page = visit("/study", **PHONE)
    page.get_by_role("radio", name="Open a result file").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(FROZEN)
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    with page.expect_download() as download:
        page.get_by_role("button", name="Table as LaTeX").click()
    assert r"\begin{tabular}" in Path(download.value.path()).read_text()
    assert not scrolls_sideways(page)
