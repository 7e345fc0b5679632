"""How quick checking is: the card beside a Streamlit app with one slider, and saving a verdict."""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

import pucore
from benchmarks.latency import move_slider, open_page
from benchmarks.serving import DASHBOARD, ONE_SLIDER, chromium, running, settle
from benchmarks.slow_link import slow_link
from dashboard.reviews import SharedReview
from dashboard.views.your_data.card import card_data, receive_card_message
from pucore.preparation.problem import prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.table_review import TableReview

# From a key going down until the frame with the next row has been painted.
_STOPWATCH = """() => { window.stopwatch = new Promise((resolve) => {
    const row = () => document.querySelector(".pu-row").dataset.key;
    const before = row();
    addEventListener("keydown", ({ timeStamp }) => {
        const frame = () => row() && row() !== before
            ? setTimeout(() => resolve(performance.now() - timeStamp))
            : requestAnimationFrame(frame);
        requestAnimationFrame(frame);
    }, { capture: true, once: true });
}); }"""


def _time_keys(browser: Browser, url: str, keys: int) -> list[float]:
    page, times = open_page(browser, f"{url}/your-data"), []
    for button in ("Find the undiagnosed", "Check a sample", "Draw them at random"):
        page.get_by_role("button", name=button).click(timeout=120_000)
        settle(page)
    page.wait_for_selector(".pu-row dd")
    for turn in range(keys):
        page.evaluate(_STOPWATCH)
        page.keyboard.press("yn"[turn % 2])
        times.append(page.evaluate("window.stopwatch"))
        page.wait_for_timeout(400)
    page.close()
    return times


def card(keys: int) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        browser = stack.enter_context(chromium())
        page = open_page(browser, stack.enter_context(running(ONE_SLIDER)).url)
        floor = median(move_slider(page, 0.4 + move / 30)["settled"] for move in range(15))
        server = stack.enter_context(running((*DASHBOARD[:-1], "--reviews", folder, "--port")))
        slow = stack.enter_context(slow_link(server.port))
        print("| Link | Key to next row | Slowest | One-slider app, on loopback | Ratio |")
        print("|---|---|---|---|---|")
        for title, url in (("Loopback", server.url), ("1.6 Mbit/s and 100 ms", slow)):
            times = _time_keys(browser, url, keys)
            figures = " | ".join(f"{t:.0f} ms" for t in (median(times), max(times), floor))
            print(f"| {title} | {figures} | {median(times) / floor:.2f} |")


class _Reviewer:
    """Answers as the card does, in a review file that has ``earlier`` verdicts."""

    def __init__(self, path: Path, earlier: int, more: int) -> None:
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.normal(size=(20_000, 10))).add_prefix("x")
        table = pucore.read_table(frame.assign(s=frame["x0"] > 1.5))
        self.table = TableReview.of(prepare(table, ComparisonSettings(label="s", positive=True)))
        record, n = self.table.record, earlier + more
        self.table.keep_table("table.csv", b"")
        record.add(self.table.next_round(n).events)
        history, first = record.history(), self.table.waiting()[:earlier]
        record.add([history.new_verdict(ask.key, "Ann", "no") for ask in first])
        record.move_to(path)
        self.stored, self.has = SharedReview("", record), list[int]()
        self.queue = [self.table.waiting()[0].key]

    def save_one(self) -> float:
        """The milliseconds until the verdict is on the disk and the card's next rows are ready."""
        verdict = {"key": self.queue[0], "reviewer": "Ann", "answer": "yes", "note": ""}
        verdict["first"] = True
        verdict |= {"time": 1000 * time.time(), "token": str(self.queue[0])}
        report: dict[str, Any] = {
            "reviewer": "Ann",
            "verdicts": [verdict],
            "has": self.has,
            "wants": [],
        }
        report |= {"search": "", "turn": "", "paused": False, "formerly": None}
        start = time.perf_counter()
        data = card_data(self.stored, self.table, receive_card_message(self.stored, report))
        elapsed = time.perf_counter() - start
        assert data["saved"] == [verdict["token"]]
        self.queue, self.has = data["queue"], data["queue"] + [key for key, *_ in data["recent"]]
        return 1000 * elapsed


def saving(keys: int) -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder:  # the usual one may lie in memory
        reviewers = [_Reviewer(Path(folder, f"{n}.review"), n, keys + 50) for n in (100, 10_000)]
        few, many = np.median([[r.save_one() for r in reviewers] for _ in range(keys)], axis=0)
    print(
        f"Saving a verdict: {few:.1f} ms after 100, {many:.1f} ms after 10,000 ({many / few:.2f}×)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=60, choices=range(1, 100), metavar="1-99")
    keys = parser.parse_args().keys
    saving(keys)
    card(keys)


if __name__ == "__main__":
    main()
