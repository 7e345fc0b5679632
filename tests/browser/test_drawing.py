"""Painting points, and Be the learner."""

import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
from playwright.sync_api import expect

from dashboard.links import read_query
from pucore.data.strategies import inside_regions
from pucore.experiments.scene import make_scene
from tests.browser.steps import (
    SMALL_SCENE,
    settle,
)


def on_screen(page, x1, x2):
    box = page.locator(".pu-pad").bounding_box()
    return box["x"] + box["width"] * (0.5 + x1 / 12), box["y"] + box["height"] * (0.5 - x2 / 9)


def draw(page, *points):
    page.mouse.move(*on_screen(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*on_screen(page, *point), steps=3)
    page.mouse.up()


def linked(page):
    return read_query(parse_qs(urlsplit(page.url).query))


def test_quick_strokes_by_mouse_touch_and_keyboard_all_reach_the_link(visit):
    page = visit(f"{SMALL_SCENE}&shape=painted", touch=True)
    page.locator(".pu-pad").focus()
    for key in ("Space", "Shift+ArrowRight", "Shift+ArrowUp", "Space"):
        page.keyboard.press(key)
    draw(page, (2, -3), (4, -3))
    page.get_by_role("button", name="Negative").click()
    touch = page.context.new_cdp_session(page)
    for kind, place in (("Start", (-3, 3)), ("Move", (-3, 0)), ("Move", (-3, -3)), ("End", None)):
        fingers = [dict(zip("xy", on_screen(page, *place), strict=True))] if place else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    touch.detach()
    expect(page).to_have_url(re.compile("strokes=0_"))
    settle(page)
    strokes = linked(page).settings.strokes
    assert [(kind, np.round(path).tolist()) for kind, path in strokes] == [
        (1, [[0, 0], [1, 0], [1, 1]]),
        (1, [[2, -3], [4, -3]]),
        (0, [[-3, 3], [-3, -3]]),
    ]
    expect(page.locator("[data-section=opening] .pu-frame").first).to_be_in_viewport(ratio=0.9)
    said = page.locator(".pu-sentence").inner_text()
    expect(visit(page.url).locator(".pu-sentence")).to_have_text(said)
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page).to_have_url(re.compile("strokes=none"))
    page.get_by_role("button", name="Undo").click()
    expect(page).to_have_url(re.compile("strokes=0_"))


def test_a_challenge_is_set_by_one_link_and_handed_in_by_another(visit):
    teacher = visit(f"{SMALL_SCENE}&tab=learn&budget=1")
    page = visit(teacher.locator("code").inner_text(), replacing=teacher)
    expect(page.get_by_role("slider")).to_have_count(0)
    expect(page.get_by_text("LBE-LF")).to_have_count(0)
    scene = make_scene(linked(page).settings)
    for place in ((-2.7, 0), (2.7, -1)):
        draw(page, place)
    settle(page)  # The server's echo of the first tap must leave the answer to the second.
    expect(page.get_by_text("You have no checks left")).to_be_visible()
    draw(page, (1, 2), (0.5, 0))  # the line goes on beyond its ends
    draw(page, (0, -2), (0.5, 0))  # and this stroke joins it
    draw(page, (-3, 3), (-2.2, 3.5))
    expect(page.get_by_text("Draw a longer line")).to_be_visible()
    draw(page, (3, 0), (4, 0), (4, 1), (3, 1), (3, 0.1))  # and a loop takes a piece out
    page.get_by_role("button", name="Show the truth").click()
    expect(page).to_have_url(re.compile("revealed=1"))
    settle(page)

    ((x1, x2), *_, (u1, u2)), loop = linked(page).answer
    across, up = scene.X_test.T
    called = (across > x1 + (up - x2) * (u1 - x1) / (u2 - x2)) ^ inside_regions([loop])(
        scene.X_test
    )
    marked = visit(page.locator("code").inner_text(), replacing=page)
    shown = marked.get_by_role("row", name="You").inner_text()
    assert abs(float(re.search(r"[\d.]+", shown)[0]) - 100 * np.mean(called == scene.y_test)) < 0.11
    expect(marked.get_by_text("You checked 1 of the points")).to_be_visible()
    expect(marked.get_by_role("row", name="LBE-LF")).to_be_visible()


def test_the_side_heeds_the_checks_and_then_the_student_but_an_old_link_keeps_its_score(visit):
    def score(page):
        settle(page)
        return float(re.search(r"You get ([\d.]+)%", page.get_by_text("You get").inner_text())[1])

    link = "/?v=1&strategy=boundary&pi=0.95&separation=3&methods=naive&tab=learn&spent=2_0_-2_0"
    page = visit(f"{link}&answer=0_3_0_-3&revealed=1")
    scene = make_scene(linked(page).settings)
    right = 100 * np.mean((scene.X_test[:, 0] > 0) == scene.y_test)
    assert abs(score(page) - (100 - right)) < 0.11  # most labels lie on the negative side

    page = visit(link, replacing=page)
    draw(page, (0, 3), (0, -3))
    page.get_by_role("button", name="Show the truth").click()
    assert abs(score(page) - right) < 0.11

    page = visit(f"{link}&answer=0_3_0_-3", replacing=page)
    page.get_by_role("button", name="Swap the sides").click()
    draw(page, (-5.8, 4), (-5.8, -4))  # the choice outlasts another line, far from the points
    page.get_by_role("button", name="Show the truth").click()
    expect(page).to_have_url(re.compile("revealed=1&side=(in|out)side"))
    assert abs(score(visit(page.url, replacing=page)) - right) < 0.11
