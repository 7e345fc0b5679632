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
    more, prior = page.locator("summary", has_text="The data"), page.get_by_role("slider", name="α")
    more.click()
    prior.press("ArrowRight")
    expect(page).to_have_url(re.compile("class_prior=0.55"))
    more.click()
    expect(prior).to_have_count(0)
    page.get_by_role("slider", name="κ").press("ArrowRight")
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
    expect(page.locator(".pu-sentence")).to_contain_text("66 of 165")
    expect(page.get_by_role("slider", name="κ")).to_have_value("10.5")
    more.click()
    expect(prior).to_have_value("0.55")
    go_to(page, "Lessons")
    expect(page.get_by_role("slider")).to_have_value("0.9")

    page.reload()
    go_to(page, "Explore")
    expect(page.get_by_role("slider", name="κ")).to_have_value("10.5")


def test_moves_during_and_after_a_restart_of_the_server_hold(visit, saving_server):
    page = visit(saving_server.url + SMALL_SCENE)
    kappa = page.get_by_role("slider", name="κ")
    with saving_server.killed():
        kappa.press("ArrowRight")
        expect(page.get_by_text("The pictures did not load")).to_be_visible()
    expect(page).to_have_url(re.compile("kappa=10.5.*n=300"))
    settle(page)
    expect(page.locator(".pu-frames:not(.pu-late)")).to_have_attribute(
        "data-link", re.compile("kappa=10.5")
    )
    kappa.press("ArrowRight")
    expect(page).to_have_url(re.compile("kappa=11&.*n=300"))
