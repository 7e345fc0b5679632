"""Change a control, hide it, leave, and come back."""

import re

from playwright.sync_api import expect

from benchmarks import serving

SMALL = "/?n=300&methods=lbe-lf"


def test_explore_keeps_a_hidden_setting_and_its_scene(visit, settle, go_to):
    page = visit(SMALL)
    more, prior = (
        page.get_by_text("More about the data"),
        page.locator(".st-key-explore_class_prior input"),
    )
    more.click()
    prior.press("ArrowRight")
    expect(page).to_have_url(re.compile("class_prior=0.55"))
    more.click()
    expect(prior).to_have_count(0)
    page.locator(".st-key-explore_kappa input").press("ArrowRight")
    expect(page).to_have_url(re.compile("kappa=10.5.*class_prior=0.55"))

    page.get_by_role("radio", name="Look closer").click()
    page.locator(".st-key-explore_along").get_by_text("x₂", exact=True).click()
    expect(page).to_have_url(re.compile("along=x2"))
    page.get_by_role("radio", name="The story").click()
    expect(page).to_have_url(re.compile("tab=story.*along=x2"))
    scene = page.url

    go_to(page, "Lessons")
    page.get_by_role("slider").press("End")
    expect(page).to_have_url(re.compile("pi=0.9"))
    go_to(page, "Explore")
    expect(page).to_have_url(scene)
    expect(page.locator(".st-key-verdict")).to_contain_text("66 of 165")
    expect(page.locator(".st-key-explore_kappa input")).to_have_value("10.5")
    more.click()
    expect(prior).to_have_value("0.55")
    go_to(page, "Lessons")
    expect(page.get_by_role("slider")).to_have_value("0.9")


def test_study_keeps_its_design_and_its_fits(visit, settle, go_to):
    page = visit("/study")
    seeds = page.get_by_role("spinbutton", name="Seeds")
    seeds.fill("30")
    seeds.press("Enter")
    expect(page.get_by_text("2,160 fits")).to_be_visible()
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_text(re.compile(r"^[1-9]\d* of 2,160 fits done"))).to_be_visible()
    expect(page.get_by_role("button", name="Stop").locator("visible=true")).to_have_count(1)
    page.get_by_role("button", name="Stop").click()
    stopped = page.get_by_text("Stopped after").inner_text()
    settle(page)
    go_to(page, "Lessons")
    go_to(page, "Study")
    expect(seeds).to_have_value("30")
    expect(page.get_by_text(stopped)).to_be_visible()
    assert page.evaluate("window.onbeforeunload !== null"), "a reload should ask first"


def test_leaving_the_presenter_view_and_going_back_shows_no_sidebar(visit, settle):
    page = visit(f"{SMALL}&present=1")
    page.get_by_role("button", name="Leave the presenter view").click()
    expect(page.get_by_test_id("stSidebar")).to_be_visible()
    settle(page)
    page.go_back()
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()


def test_explore_outlasts_a_reload_on_another_page(visit, settle, go_to):
    page = visit(f"{SMALL}&kappa=3")
    go_to(page, "Lessons")
    page.reload()
    go_to(page, "Explore")
    expect(page.locator(".st-key-explore_kappa input")).to_have_value("3")


def test_the_first_move_after_the_server_restarts_holds(visit, settle):
    with serving.running() as first:
        page = visit(first.url + SMALL)
    kappa = page.locator(".st-key-explore_kappa input")
    expect(kappa).to_be_disabled()
    with serving.running(port=first.port):
        expect(kappa).to_be_enabled()
        settle(page)
        kappa.press("ArrowRight")
        expect(page).to_have_url(re.compile("kappa=10.5.*n=300"))
