"""Change a control, hide it, leave, and come back."""

import re

from playwright.sync_api import expect

from tests.browser.steps import (
    SMALL_SCENE,
    go_to,
    settle,
)


def test_explore_keeps_a_hidden_setting_and_its_scene_even_across_a_reload_elsewhere(visit):
    page = visit(SMALL_SCENE)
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

    page.reload()
    go_to(page, "Explore")
    expect(page.locator(".st-key-explore_kappa input")).to_have_value("10.5")


def test_the_first_move_after_the_server_restarts_holds(visit, saving_server):
    page = visit(saving_server.url + SMALL_SCENE)
    kappa = page.locator(".st-key-explore_kappa input")
    with saving_server.killed():
        expect(kappa).to_be_disabled()
    expect(kappa).to_be_enabled()
    settle(page)
    kappa.press("ArrowRight")
    expect(page).to_have_url(re.compile("kappa=10.5.*n=300"))
