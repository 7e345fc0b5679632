"""Pictures that follow a drag."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.slow_link import slow_link
from pucore.experiments.scene import SceneSettings, fit_settings
from tests.browser.steps import SMALL_SCENE, settle, upload, wait_until


def hold(page, name, *shares):
    """Press a slider and move it along these shares of its length. Gives its last value."""
    slider = page.get_by_role("slider", name=name)
    box = slider.bounding_box()
    for index, share in enumerate(shares):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
        if index == 0:
            page.mouse.down()
    return float(slider.input_value())


def naive(page):
    return page.locator("[data-section=opening] [data-key=naive] .pu-value")


def accuracy(**settings):
    return f"{fit_settings(SceneSettings(n=300, **settings), 'naive')[0].accuracy:.1%}"


def test_on_a_phone_and_a_slow_link_the_pictures_follow_and_end_on_the_last_setting(visit, server):
    with slow_link(server.port) as url:
        page = visit(url + SMALL_SCENE, size=(390, 844))
        pi = hold(page, "π", 0.6, 0.1, 0.9, 0.3)
        expect(naive(page)).to_have_text(accuracy(pi=pi))
        assert "pi=" not in page.url, "the hand is still down"
        sheet = page.locator(".pu-controls").bounding_box()
        for picture in page.locator("[data-section=opening] canvas").all():
            box = picture.bounding_box()
            assert box["y"] > 0 and box["y"] + box["height"] <= sheet["y"]
        page.mouse.up()
        kappa = hold(page, "κ", 0.3, 0.05)  # before the server has answered the first
        page.mouse.up()
        settle(page)
        assert f"kappa={kappa:g}&pi={pi:g}&" in page.url
        expect(naive(page)).to_have_text(accuracy(pi=pi, kappa=kappa))
        expect(page.locator(".pu-behind, .pu-late")).to_have_count(0)


def test_a_drag_that_ends_where_it_began_leaves_nothing_ahead(visit):
    page = visit(SMALL_SCENE)
    assert hold(page, "κ", 0.34, 0.8, 0.34) == 10
    page.mouse.up()
    settle(page)
    expect(naive(page)).to_have_text(accuracy())


def test_a_key_that_is_held_is_one_step_for_the_back_button(visit):
    page = visit(SMALL_SCENE)
    page.get_by_role("slider", name="π").focus()
    for _ in range(4):
        page.keyboard.down("ArrowLeft")
    expect(naive(page)).to_have_text(accuracy(pi=0.4))
    page.keyboard.up("ArrowLeft")
    expect(page).to_have_url(re.compile("pi=0.4&"))
    page.go_back()
    expect(naive(page)).to_have_text(accuracy())


@pytest.mark.parametrize("leaving", [False, True])
def test_a_slow_fit_stops_when_the_hand_moves_on_or_the_page_is_left(
    visit, endless_events, leaving
):
    page = visit(f"{SMALL_SCENE},endless:endless", settled=False)
    wait_until(endless_events)
    if leaving:
        page.goto("about:blank")
    else:
        page.get_by_role("slider", name="κ").press("Home")
    wait_until(lambda: endless_events()[:2] == ["began", "stopped"])


def test_an_upload_follows_a_drag_and_keeps_its_clicks_through_back(visit):
    page = visit(f"{SMALL_SCENE}&shape=uploaded&fan=1")
    rows = "".join(f"{k % 7},{k % 11},{int(k % 7 > 3)}\n" for k in range(150))
    upload(page, f"a,b,sick\n{rows}".encode())
    seen = page.locator("[data-key=seen]")
    expect(seen).to_contain_text("x₁: a")
    settle(page)
    page.get_by_role("button", name="Check the most telling point").click()
    expect(seen).to_contain_text("17 labeled, 1 checked")
    hold(page, "π", 0.6, 0.01)
    expect(seen).to_contain_text("42 labeled, 1 checked")
    page.mouse.up()
    expect(page).to_have_url(re.compile("pi=0&.*clicks=none"))
    page.go_back()
    expect(seen).to_contain_text("17 labeled, 1 checked")


def test_offered_checks_are_played_and_only_the_last_goes_into_the_address(visit):
    page = visit("/?strategy=boundary&pi=0.95&separation=3&methods=lbe-lf")
    page.get_by_role("button", name="Check 20 random points").click()
    expect(page.locator("[data-key=seen]")).to_contain_text(re.compile(r", \d checked"))
    assert "checks=" not in page.url
    expect(page).to_have_url(re.compile("checks=20"))
    expect(page.locator("[data-key=fit] .pu-value")).to_have_text(re.compile(r"[6-9]\d% sure"))


def test_back_ends_a_film_of_checks(visit):
    page = visit("/?strategy=boundary&pi=0.95&separation=3&methods=lbe-lf&fan=0")
    page.get_by_role("slider", name="κ").press("ArrowRight")
    settle(page)
    page.get_by_role("button", name="Check 20 random points").click()
    expect(page.locator("[data-key=seen]")).to_contain_text("checked")
    page.go_back()
    expect(page.locator("[data-key=seen]")).to_contain_text("975 unlabeled")
    settle(page)
    assert "checks=" not in page.url
    page.get_by_role("button", name="Show what the labels leave open").press("Enter")
    settle(page)
    expect(page.locator(".pu-offers button:focus")).to_have_count(1)


def test_a_swipe_that_begins_on_a_slider_only_scrolls_the_sheet(visit):
    page = visit(SMALL_SCENE, size=(390, 844), touch=True)
    slider, touch = (
        page.get_by_role("slider", name="Separation"),
        page.context.new_cdp_session(page),
    )
    x, y = 50, slider.bounding_box()["y"] + 10
    for kind, up in (("Start", 0), ("Move", 20), ("Move", 50), ("Move", 90), ("End", None)):
        fingers = [] if up is None else [{"x": x, "y": y - up}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    touch.detach()
    page.wait_for_function("document.querySelector('.pu-controls').scrollTop > 0")
    settle(page)
    expect(slider).to_have_value("5.4")
    expect(naive(page)).to_have_text(accuracy())


def test_dragging_after_a_challenge_does_not_show_the_next_ones_truth(visit):
    page = visit(f"{SMALL_SCENE}&tab=learn&revealed=1&answer=0_-4_0_4")
    expect(page.locator("[data-section=boundaries]")).to_be_visible()
    hold(page, "Separation", 0.54, 0.3)
    expect(page.locator("[data-section=boundaries]")).to_be_hidden()
    page.mouse.up()
    expect(page).to_have_url(re.compile("revealed=0"))
