"""How long Explore takes in Chromium, beside a Streamlit app with one slider and nothing else."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Browser, Page
from threadpoolctl import threadpool_limits

from benchmarks.serving import DASHBOARD, ONE_SLIDER, chromium, running, settle
from dashboard.links import View, explore_link
from pucore.experiments.scene import SceneSettings, fit_settings

_STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8")
# Moves the first slider a step on each frame of the screen, and gives the times of the pictures.
_DRAG = """async () => {
    const [slider, times] = [document.querySelector(".pu-slider input"), []];
    new MutationObserver(() => times.push(performance.now()))
        .observe(document.querySelector(".pu-frames"), { attributeFilter: ["data-frames"] });
    for (let value = 0; value <= slider.max; value += Number(slider.step)) {
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
    slider.dispatchEvent(new Event("change"));
    return [...times];
}"""


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    settle(page)
    return page


def move_slider(page: Page, share: float, rest: float = 0.3) -> dict[str, float]:
    """Drag the first slider to a share of its length, and let go after ``rest`` seconds.

    Returns the milliseconds from its release until the ``linear`` results are painted and until
    the page has ``settled``, and the number of frames with ``blanks`` or ``jumps``.
    """
    slider = page.locator("[data-testid=stSlider], .pu-slider input").first
    value = page.get_by_role("slider").first.evaluate("input => input.value / input.max")
    track: Any = slider.bounding_box()
    level = track["y"] + track["height"] / 2
    if (label := slider.get_by_test_id("stSliderThumbValue")).count():
        box: Any = label.bounding_box()
        level = box["y"] + box["height"] + 6
    page.evaluate(_STOPWATCH)
    page.mouse.move(track["x"] + value * track["width"], level)
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], level, steps=2)
    time.sleep(rest)
    page.mouse.up()
    return page.evaluate(
        """() => Promise.race([window.stopwatch, new Promise((_, fail) =>
            setTimeout(() => fail(new Error("The page did not settle")), 60000))])"""
    )


def time_drags(browser: Browser, url: str, drags: int) -> tuple[float, float]:
    """Milliseconds between pictures during a drag, and for the library's bare work on them.

    Each drag takes κ over its whole range, on a sample that the server has not seen.
    """
    gaps, bare = [], []
    for seed in range(100, 100 + drags):
        page = open_page(browser, explore_link(View(SceneSettings(seed=seed)), url))
        gaps += np.diff(page.evaluate(_DRAG)).tolist()
        settle(page)
        page.close()
        for kappa in range(1, 31, 2):
            start = time.perf_counter()
            fit_settings(SceneSettings(kappa=kappa, seed=seed), "naive", "lbe-lf")
            bare.append(1000 * (time.perf_counter() - start))
    return float(np.mean(gaps)), float(np.mean(bare))


def time_moves(browser: Browser, url: str, moves: int) -> dict[str, list[dict[str, float]]]:
    """Move each page's slider in turn, so that the machine's load falls on all alike."""
    with running(ONE_SLIDER) as floor:
        # The seeds differ, so that neither page finds the other's fits in the cache.
        pages = {"floor": open_page(browser, floor.url)} | {
            name: open_page(browser, explore_link(View(SceneSettings(seed=seed)), url))
            for seed, name in enumerate(("rested", "flung"), start=1)
        }
        timings: dict[str, list[dict[str, float]]] = {name: [] for name in pages}
        for move in range(moves):
            share = 0.38 + 0.56 * (move * 7 % 24) / 24  # 24 values of κ, none of them the default
            for name, page in pages.items():
                timings[name].append(move_slider(page, share, 0 if name == "flung" else 0.3))
                settle(page)
        for page in pages.values():
            page.close()
    return timings


def time_start(browser: Browser, command: Sequence[str], first_sight: str) -> tuple[float, bool]:
    """Milliseconds from the command to the first sight, and whether torch had loaded by then."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.wait_for_timeout(2000)  # the new window's own start-up
    start = time.perf_counter()
    with running(command) as server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_function(f"document.querySelector('{first_sight}')", timeout=120_000)
        elapsed = time.perf_counter() - start
        torch = any("libtorch" in part.path for part in psutil.Process(server.pid).memory_maps())
        page.close()
    return 1000 * elapsed, torch


def _report(work: str, time: float, floor: float) -> None:
    print(f"| {work} | {time:,.0f} ms | {floor:,.0f} ms | {time / floor:.1f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=15, choices=range(1, 25), metavar="1-24")
    parser.add_argument("--starts", type=int, default=3, choices=range(1, 10), metavar="1-9")
    arguments = parser.parse_args()
    with chromium() as browser:
        with running() as server, threadpool_limits(1):
            timings = time_moves(browser, server.url, arguments.moves)
            between, bare_fits = time_drags(browser, server.url, 5)
        bare, ours = [], []
        for _ in range(arguments.starts):
            bare.append(time_start(browser, ONE_SLIDER, "[data-testid=stSlider]")[0])
            ours.append(time_start(browser, DASHBOARD, ".pu-plot[data-painted]"))

    def middle(page: str, moment: str) -> float:
        return median(move[moment] for move in timings[page])

    floor = middle("floor", "settled")
    print("| Work | Time | Reference | Ratio |\n|---|---|---|---|")
    _report("Between pictures in a drag, beside the bare fits", between, bare_fits)
    _report("Release after a rest, to all linear methods", middle("rested", "linear"), floor)
    _report("Release in motion, to all linear methods", middle("flung", "linear"), floor)
    _report("Release in motion, to the network", middle("flung", "settled"), floor)
    _report("Command to first picture", median(t for t, _ in ours), median(bare))
    moves = timings["rested"] + timings["flung"]
    blanks, jumps = (sum(move[fault] for move in moves) for fault in ("blanks", "jumps"))
    print(f"\nFrames with a blank picture: {blanks:.0f}. With a moved picture: {jumps:.0f}.")
    print(f"torch loaded before the first picture: {any(torch for _, torch in ours)}.")


if __name__ == "__main__":
    main()
