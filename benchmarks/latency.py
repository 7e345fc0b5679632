"""How long Explore takes in Chromium, beside a Streamlit app with one slider and nothing else."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.serving import DASHBOARD, ONE_SLIDER, chromium, running, settle
from dashboard.links import PAPER_METHODS, View, explore_link
from pucore.experiments.scene import SceneSettings

_STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8")


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    settle(page)
    return page


def move_slider(page: Page, share: float) -> dict[str, float]:
    """Drag the first slider to a share of its length.

    Returns the milliseconds from its release until the ``linear`` results are painted and until
    the page has ``settled``, and the number of frames with ``blanks`` or ``jumps``.
    """
    slider = page.get_by_test_id("stSlider").first
    track, thumb = slider.bounding_box(), slider.get_by_test_id("stSliderThumbValue").bounding_box()
    assert track and thumb
    level = thumb["y"] + thumb["height"] + 6
    page.mouse.move(thumb["x"] + thumb["width"] / 2, level)
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], level, steps=2)
    page.wait_for_timeout(300)
    page.evaluate(_STOPWATCH)
    page.mouse.up()
    return page.evaluate(
        """() => Promise.race([window.stopwatch, new Promise((_, fail) =>
            setTimeout(() => fail(new Error("The page did not settle")), 60000))])"""
    )


def time_moves(browser: Browser, moves: int) -> dict[str, list[dict[str, float]]]:
    """Move each page's slider in turn, so that the machine's load falls on all alike."""
    with running(ONE_SLIDER) as floor, running() as dashboard:
        # The seeds differ, so that neither page finds the other's fits in the cache.
        linear = View(SceneSettings(seed=1), PAPER_METHODS)
        network = View(SceneSettings(seed=2), (*PAPER_METHODS, "lbe-mlp"))
        pages = {
            "floor": open_page(browser, floor.url),
            "linear": open_page(browser, explore_link(linear, dashboard.url)),
            "network": open_page(browser, explore_link(network, dashboard.url)),
        }
        timings: dict[str, list[dict[str, float]]] = {name: [] for name in pages}
        for move in range(moves):
            share = 0.38 + 0.56 * (move * 7 % 24) / 24  # 24 values of κ, none of them the default
            for name, page in pages.items():
                timings[name].append(move_slider(page, share))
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
        timings = time_moves(browser, arguments.moves)
        bare, ours = [], []
        for _ in range(arguments.starts):
            bare.append(time_start(browser, ONE_SLIDER, "[data-testid=stSlider]")[0])
            ours.append(time_start(browser, DASHBOARD, ".pu-plot[data-painted]"))

    def middle(page: str, moment: str) -> float:
        return median(move[moment] for move in timings[page])

    floor = middle("floor", "settled")
    print("| Work | Median | One-slider app | Ratio |\n|---|---|---|---|")
    _report("Slider to settled page, six linear methods", middle("linear", "settled"), floor)
    _report("With LBE-MLP: the linear results", middle("network", "linear"), floor)
    _report("With LBE-MLP: the network", middle("network", "settled"), floor)
    _report("Command to first picture", median(t for t, _ in ours), median(bare))
    moves = timings["linear"] + timings["network"]
    blanks, jumps = (sum(move[fault] for move in moves) for fault in ("blanks", "jumps"))
    print(f"\nFrames with a blank picture: {blanks:.0f}. With a moved picture: {jumps:.0f}.")
    print(f"torch loaded before the first picture: {any(torch for _, torch in ours)}.")


if __name__ == "__main__":
    main()
