import re
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from benchmarks.latency import move_slider
from pucore.experiments.scene import SceneSettings, make_scene
from tests.browser.steps import (
    DARK_PHONE,
    SMALL_SCENE,
    choose,
    download,
    scrolls_sideways,
    settle,
    upload,
)


def pictures(page, key):
    canvases = page.locator(f":is(.st-key-{key}, [data-section={key}]) canvas")
    return canvases.evaluate_all("all => all.map((canvas) => canvas.toDataURL())")


def open_part(page, name):
    if page.viewport_size["width"] < 760:
        choose(page, "Part of the page", name)
    else:
        page.get_by_role("radio", name=name).press("Space")
    settle(page)


def test_the_first_screen_tells_the_story_and_a_move_redraws_it_in_place(visit, saving_server):
    page = visit(saving_server.url)  # The other server adds its endless method to the defaults.
    expect(page.locator("[data-section=boundaries] [data-key=lbe-mlp] .pu-value")).to_contain_text(
        "%"
    )
    settle(page)
    expect(page.locator(".pu-sentence")).to_contain_text("LBE-LF")
    expect(page.locator("[data-section=opening]")).to_be_in_viewport(ratio=1)
    assert not page.evaluate("'Plotly' in window"), "the unopened parts should cost nothing"
    before = pictures(page, "opening")
    assert len(set(before)) == 6

    move = move_slider(page, 0.1)
    assert (move["blanks"], move["jumps"]) == (0, 0)
    after = pictures(page, "opening")
    same = [new == old for new, old in zip(after, before, strict=True)]
    assert same == [False, False, False, True, False, False], "only the true classes stay"
    assert "kappa=2&" in page.url

    page.go_back()
    expect(page.get_by_role("slider", name="κ")).to_have_value("10")
    settle(page)
    assert pictures(page, "opening") == before


def test_the_linear_methods_follow_a_move_without_waiting_for_a_slow_one(visit):
    page = visit(f"{SMALL_SCENE},endless:endless", settled=False)
    linear, slow = (
        page.locator(f"[data-section=boundaries] [data-key^={name} i]")
        for name in ("lbe-lf", "endless")
    )
    expect(slow).to_contain_text("training…")
    expect(linear).to_contain_text("%")
    before = linear.text_content()
    page.get_by_role("slider", name="κ").press("Home")
    expect(linear).not_to_have_text(before)
    expect(linear).to_contain_text("%")
    expect(slow).to_contain_text("training…")


def test_the_replay_works_by_keyboard_and_a_reload_keeps_its_place(visit):
    page = visit(f"{SMALL_SCENE}&replay=lbe-lf-paper&strategy=confident")
    open_part(page, "Watch it learn")
    status, start = page.locator(".pu-player output"), pictures(page, "player")
    page.get_by_role("button", name="Step").press("Enter")
    expect(status).to_contain_text("Iteration 1 of")
    assert not set(pictures(page, "player")) & set(start)
    expect(page).to_have_url(re.compile("iteration=1&"))
    page.reload()
    expect(status).to_contain_text("Iteration 1 of")
    page.get_by_role("slider", name="Iteration").press("End")
    expect(status).to_have_text(re.compile(r"Iteration (\d+) of \1 "))
    page.get_by_role("button", name="Play").press("Enter")
    expect(status).not_to_have_text(re.compile(r"Iteration (0 of|(\d+) of \2) "))
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_drawn_loop_biases_the_labels_and_up_to_eight_go_into_the_link(visit):
    page = visit(f"{SMALL_SCENE}&tab=draw")
    area = page.locator(".pu-pad").bounding_box()
    corners = [(2, 0), (5, 0), (5, 3), (2, 3)]
    for index, (x1, x2) in enumerate(corners):
        x, y = area["width"] * (0.5 + x1 / 12), area["height"] * (0.5 - x2 / 9)
        page.mouse.move(area["x"] + x, area["y"] + y, steps=3)
        if index == 0:
            page.mouse.down()
    expect(page.locator(".pu-sentence")).to_contain_text("favouring the drawn regions")
    assert "drawn" not in page.url, "the pictures follow the pen before it is lifted"
    page.mouse.up()
    expect(page).to_have_url(re.compile("strategy=drawn"))
    numbers = [float(part) for part in re.search("regions=([^&]+)", page.url)[1].split("_")]
    box = [round(end(numbers[axis::2])) for axis in (0, 1) for end in (min, max)]
    assert box == [2, 5, 0, 3]

    settle(page)
    drawn = pictures(page, "opening")
    page.reload()
    settle(page)
    assert pictures(page, "opening") == drawn

    # Quick loops are all kept, until there is no room for another.
    page.locator(".pu-pad").hover(force=True)
    area = page.locator(".pu-pad").bounding_box()
    for left in range(30, 390, 40):
        page.mouse.move(area["x"] + left, area["y"] + 60)
        page.mouse.down()
        for x, y in ((30, 60), (30, 120), (0, 120)):
            page.mouse.move(area["x"] + left + x, area["y"] + y)
        page.mouse.up()
        page.wait_for_timeout(300)  # This is the pace of a hand, which waits for no server.
    expect(page.get_by_text("There is room for 8 regions")).to_be_visible()
    settle(page)
    assert page.url.count("regions=") == 8
    page.get_by_role("button", name="Undo").click()
    settle(page)
    assert page.url.count("regions=") == 7


def test_on_a_dark_phone_every_part_fits_and_can_be_taken_away(visit):
    page = visit(SMALL_SCENE, **DARK_PHONE)
    assert not scrolls_sideways(page)

    open_part(page, "Look closer")
    page.locator(".st-key-closer canvas").hover(force=True)
    expect(page.locator(".pu-tip")).to_contain_text("hidden positive")
    expect(page.locator(".st-key-slice .xtick text").first).to_have_css(
        "fill", "rgb(233, 237, 245)"
    )
    assert not scrolls_sideways(page)

    open_part(page, "Take it away")
    png = download(page, "Save as PNG: The labels, the boundaries").read_bytes()
    assert png[1:4] == b"PNG"
    assert struct.unpack(">I", png[16:20])[0] > 1800
    assert len(download(page, "Download the data").read_text().splitlines()) == 301


def test_the_presenter_view_has_large_type_and_few_controls_even_after_going_back(visit):
    page = visit(f"{SMALL_SCENE}&present=1")
    assert page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)") > 19
    page.get_by_role("button", name="Leave the presenter view").click()
    expect(page.get_by_role("combobox", name="Shape")).to_be_visible()
    settle(page)
    page.go_back()
    expect(page.get_by_role("combobox", name="Shape")).to_be_hidden()


def test_the_presenter_view_works_in_another_pages_iframe(visit, server):
    source = f"{server.url}{SMALL_SCENE}&present=1&controls=pi"

    class Slides(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f'<html><iframe src="{source}" width=1240 height=700>'.encode())

    page = visit("/_stcore/health", settled=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Slides) as slides:
        threading.Thread(target=slides.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{slides.server_port}")
        frame = page.frame_locator("iframe")
        expect(frame.locator(".pu-sentence")).to_contain_text("60 of 150")
        expect(frame.get_by_test_id("stHeader")).to_be_hidden()
        frame.get_by_role("slider").press("ArrowLeft")
        expect(frame.locator(".pu-sentence")).to_contain_text("68 of 150")
        slides.shutdown()


def test_clicks_check_points_and_the_map_loads_a_scene(visit):
    page = visit(f"{SMALL_SCENE}&fan=0")
    seen, scene = (
        page.locator("[data-section=opening] [data-key=seen]"),
        make_scene(SceneSettings(n=300)),
    )
    canvas, width = seen.locator("canvas"), seen.locator("canvas").bounding_box()["width"]
    apart = np.sort(cdist(scene.X, scene.X), axis=1)[:, 1] > 0.25

    def on(x1, x2):
        return {"position": {"x": width * (0.5 + x1 / 12), "y": width * (0.375 - x2 / 12)}}

    unlabeled = scene.X[apart & (scene.s == 0)]
    canvas.click(**on(-5.5, -4))
    canvas.click(**on(*scene.X[apart & (scene.s == 1)][0]))
    canvas.dblclick(**on(*unlabeled[0]))
    for point in unlabeled[1:4]:
        canvas.click(**on(*point))
    expect(page.get_by_text("That point has a label already")).to_be_visible()
    expect(seen).to_contain_text("4 checked")
    page.get_by_role("button", name="Undo the last check").click()
    expect(page.locator(".pu-sentence")).to_contain_text("rests on 3 checked points")
    settle(page)  # The picture can be ahead of the address.
    clicks = re.search("clicks=([^&]+)", page.url)[1].split("_")
    assert list(map(float, clicks)) == pytest.approx(unlabeled[:3].ravel(), abs=0.006)
    open_part(page, "Where does it work?")
    page.get_by_role("button", name=re.compile("^Separation 2, π 0.8: \\d+ below")).press("Enter")
    expect(page).to_have_url(re.compile("pi=0.8.*separation=2&.*tab=story.*about=lbe-lf"))


def test_a_link_can_be_copied_without_https(visit, server):
    page = visit(f"http://classroom.test:{server.port}{SMALL_SCENE}&tab=take")
    assert not page.evaluate("isSecureContext")
    page.get_by_test_id("stCode").first.hover()
    page.get_by_role("button", name="Copy").first.click()
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("Control+V")
    expect(page.locator("body > textarea")).to_have_value(re.compile("tab=story"))


def test_a_reload_that_would_lose_uploaded_points_asks_first(visit):
    page = visit(f"{SMALL_SCENE}&shape=uploaded")
    assert page.evaluate("window.onbeforeunload === null")
    rows = "".join(f"{k % 7},{k % 11},{int(k % 7 > 3)}\n" for k in range(100))
    upload(page, f"a,b,sick\n{rows}".encode())
    page.wait_for_function("window.onbeforeunload !== null")
    settle(page)


def test_a_bias_can_be_drawn_by_keyboard(visit):
    page = visit(f"{SMALL_SCENE}&tab=draw")
    page.locator(".pu-pad").focus()
    for key in ("Space", "Shift+ArrowRight", "Shift+ArrowUp", "Space"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("strategy=drawn.*regions=0_0_1_0_1_1&"))
