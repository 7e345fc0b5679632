"""Checking rows as people do: quickly, on a slow link, together, and through failures."""

import json
import random
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.slow_link import slow_link
from pucore.records.review_file import ReviewFile
from tests.browser.steps import (
    choose,
    download,
    settle,
    upload,
)

ANSWERS = {"y": "yes", "n": "no", "u": "unsure"}
# Notes the name on the screen as each key goes down, before the page can react to it.
WATCH = """window.seen ??= (addEventListener("keydown", () =>
    seen.push(document.querySelector(".pu-row dd")?.textContent), true), [])"""
REBUILDS = """window.rebuilds = 0; let place = document.querySelector(".pu-check").parentElement;
    new MutationObserver(() => {
        const now = document.querySelector(".pu-check")?.parentElement;
        if (now !== place) [place, rebuilds] = [now, rebuilds + 1];
    }).observe(document.body, { childList: true, subtree: true })"""

ROW_OR_TARGET = """document.querySelector(".pu-row dd") ? "row"
    : document.body.innerText.includes("is reached, so") && 'reached'"""
# Answers several rows in one go, so that the page need not run again after each. Returns the names.
ANSWER_TRULY = """([ill, most]) => {
    const names = [];
    for (let name; names.length < most; names.push(name)) {
        if (!(name = document.querySelector(".pu-row dd")?.textContent)) break;
        const key = ill.includes(name) ? "y" : "n";
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
    return names;
}"""


def table(n=150, columns=2):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, columns)).round(3)).add_prefix("x")
    frame.insert(0, "name", [f"P{k:04d}" for k in rng.permutation(n)])
    return frame.assign(diagnosed=1 * (frame["x0"] + rng.normal(size=n) > 1.2))


def upload_table(page, frame):
    upload(page, frame.to_csv(index=False).encode())


def begin(page, frame, rows):
    upload_table(page, frame)
    page.get_by_role("button", name="Check a sample").click()
    page.get_by_role("spinbutton", name="Rows to check").fill(str(rows))
    page.get_by_role("button", name="Draw them at random").click()
    expect(page.get_by_text(f"Check 1 of {rows}.")).to_be_visible()


def wait_for_row(page):
    page.wait_for_function(f"({WATCH}) && document.querySelector('.pu-row dd')")


def press(page, key):
    """Returns the name that was on the screen."""
    wait_for_row(page)
    page.keyboard.press(key)
    return page.evaluate("seen.at(-1)")


def saved(page):
    expect(page.locator(".pu-saving")).to_contain_text("All")


def stored(folder, link=None):
    """Each reviewer's answers and notes, by the name in the row.

    Where the folder has several reviews, ``link`` says which.
    """
    (path,) = (path for path in folder.rglob("*.review") if not link or path.stem[-32:] in link)
    record = ReviewFile(path)
    version = next(record.versions())
    names = dict(zip(version.keys.tolist(), version.cells["name"], strict=True))
    return {
        reviewer: {names[key]: entry.answer + entry.note for key, entry in entries.items()}
        for reviewer, entries in record.history().by_reviewer.items()
    }


@pytest.fixture
def overloaded(saving_server):
    """The saving server acts as if it were overloaded; see busy_launcher.py."""
    (switch := saving_server.folder / "busy").touch()
    yield
    switch.unlink()


@pytest.mark.parametrize(
    ("reload_at", "kill_at", "total"),
    # Between the reload and the kill come more verdicts than the card holds rows.
    [(5, 37, 45), pytest.param(70, 130, 200, marks=pytest.mark.slow)],
)
def test_quick_verdicts_outlast_a_slow_link_a_reload_and_a_killed_server(
    visit, saving_server, reviews, reload_at, kill_at, total
):
    rng, given = random.Random(0), {}

    def decided():
        return sum(answer != "unsure" for answer in given.values())

    def answer_until(count):
        while len(given) < count:
            if given and rng.random() < 0.1:
                for _ in range(min(rng.randint(1, 3), len(given))):
                    press(page, "z")
                    expect(page.locator(".pu-row dd").first).to_have_text(given.popitem()[0])
            key = rng.choice("ynnu")
            name = press(page, key)
            assert name not in given
            given[name] = ANSWERS[key]

    with slow_link(saving_server.port) as link:
        page = visit(saving_server.owner_url("/your-data").replace(saving_server.url, link))
        assert "token" not in page.url
        begin(page, table(3 * total), total + 20)
        answer_until(reload_at)
        page.reload()
        answer_until(kill_at)
        saved(page)
        expect(page.get_by_text(f"Measured by {decided()} random checks")).to_be_visible()
        settle(page)
        with saving_server.killed():
            assert list(stored(reviews).values()) == [given]
            for _ in range(5):
                given[press(page, "n")] = "no"
            expect(page.get_by_text("5 not yet saved")).to_be_visible()
        saved(page)
        expect(page.get_by_role("dialog")).to_have_count(0)
        answer_until(total)
        saved(page)
        assert list(stored(reviews).values()) == [given]

        following = page.locator(".pu-row dd").first.inner_text()
        page = visit(f"{saving_server.url}/your-data", replacing=page)
        expect(page.get_by_text("Your reviews")).to_have_count(0)
        page = visit(saving_server.owner_url("/your-data"), replacing=page)
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text(f"Check {total + 1} of {total + 20}.")).to_be_visible()
        expect(page.locator(".pu-row dd").first).to_have_text(following)
        page.go_back()
        expect(page.get_by_role("button", name="Check more rows")).to_be_visible()


def test_notes_typed_across_reruns_on_a_loaded_server_are_never_verdicts(
    visit, saving_server, reviews, overloaded
):
    page = visit(f"{saving_server.url}/your-data")
    begin(page, table(), 40)
    settle(page)
    page.evaluate(REBUILDS)
    given, note = {press(page, "n"): "no"}, "any young nun, you say"
    for key in "yun":  # The page runs again half a second after each verdict, while we type.
        page.get_by_label("Note", exact=True).click()
        page.keyboard.type(f"{note}\n", delay=70)
        given[press(page, key)] = ANSWERS[key] + note
    saved(page)
    assert list(stored(reviews).values()) == [given] and page.evaluate("rebuilds") == 0

    page.get_by_label("Note", exact=True).press_sequentially("not ")
    page.evaluate("document.querySelector('.pu-check').remove()")
    page.keyboard.type("yet")
    page.get_by_role("button", name="End this round").dispatch_event("click")
    expect(page.get_by_label("Note", exact=True)).to_be_focused()
    page.keyboard.type(" sure\n")
    given[press(page, "u")] = "unsurenot yet sure"
    page.get_by_label("Checking as").fill("Ann")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This round is done")).to_be_visible()
    settle(page)
    assert {name: own for name, own in stored(reviews).items() if own} == {"Ann": given}


def test_the_browser_opens_what_an_earlier_release_kept_and_says_when_it_is_full(visit, server):
    """Five verdicts, two of them yes. Never write that file again."""
    kept = json.loads((Path(__file__).parents[1] / "stored" / "storage-618d885.json").read_text())
    page = visit("/_stcore/health", settled=False)  # Any page of the server can fill its storage.
    page.evaluate(
        """(kept) => new Promise((done) => {
            Object.assign(localStorage, kept.localStorage);
            const opening = indexedDB.open("pucore", 1);
            opening.onupgradeneeded = () => {
                const all = opening.result.createObjectStore("reviews");
                for (const [link, copy] of Object.entries(kept.indexedDB)) all.put(copy, link);
            };
            opening.onsuccess = () => done(opening.result.close());
        })""",
        kept,
    )
    page.goto(f"{server.url}/your-data")
    settle(page)
    frame = pd.DataFrame({"id": [f"P{k}" for k in range(60)], "x": np.arange(60) % 13 / 4})
    upload_table(page, frame.assign(s=1 * (frame.index % 5 == 0)))
    page.get_by_role("button", name="Check more rows").click()
    expect(page.get_by_text("Check 6 of 48.")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_text("Check 6 of 48.")).to_be_visible()

    expect(page.get_by_role("button", name="Download the review file")).to_be_hidden()
    page.evaluate("""() => { for (let size = 2 ** 22; size >= 1; size /= 2) {
        try { localStorage.setItem(size, "x".repeat(size)) } catch {} } }""")
    press(page, "y")
    press(page, "n")
    expect(page.locator(".pu-saving")).to_have_text("2 answers are not kept")
    history = ReviewFile(download(page, "Download the review file")).history()
    assert sorted(map(history.answer, history.answered)) == ["no"] * 4 + ["yes"] * 3

    stranger = visit(page.url, replacing=page)
    expect(stranger.get_by_text("does not have the review")).to_be_visible()


def test_colleagues_stray_keys_notes_corrections_and_links(visit, saving_server, reviews):
    def introduce(page, name):
        page.get_by_label("Checking as").fill(name)
        page.keyboard.press("Enter")
        return page

    def follow_link(page, link, progress):
        page.goto(link)
        expect(page.get_by_text(progress)).to_be_visible()
        settle(page)
        assert page.url == link

    ann = visit(f"{saving_server.url}/your-data")
    begin(ann, table(), 80)
    wait_for_row(introduce(ann, "Ann"))
    for _ in range(10):  # The key is held down.
        ann.keyboard.down("n")
    ann.keyboard.up("n")
    hers = {ann.evaluate("seen.at(-10)"): "no"}
    ann.get_by_role("tab", name="In a spreadsheet").click()
    expect(ann.get_by_role("button", name="Download the sheet")).to_be_visible()
    ann.keyboard.press("y")
    ann.get_by_role("tab", name="Here").click()
    ann.get_by_label("Note", exact=True).press_sequentially("any day now\n")
    hers[noted := press(ann, "y")] = "yesany day now"
    saved(ann)

    # Bob has a review of his own on the same table, and each link must open the right one.
    bob = visit(f"{saving_server.url}/your-data")
    begin(bob, table(), 50)
    settle(bob)
    own_link = bob.url
    follow_link(bob, ann.url, "Check 3 of 80.")
    introduce(bob, "Bob")
    his = {press(bob, "n"): "no" for _ in range(8)}
    hers |= {press(ann, "y"): "yes" for _ in range(3)}
    ann.get_by_text("Your earlier verdicts").click()
    ann.get_by_label("Search your verdicts").fill("day")
    expect(ann.locator(".pu-earlier button")).to_have_count(1)
    ann.locator(".pu-earlier button").click()
    assert press(ann, "u") == noted
    hers[noted] = "unsureany day now"
    saved(ann), saved(bob)
    assert stored(reviews, ann.url) == {"Ann": hers, "Bob": his} and not hers.keys() & his.keys()

    ann.get_by_role("button", name="End this round").click()
    expect(ann.get_by_text("This round is done")).to_be_visible()
    ann.get_by_role("tab", name="With colleagues").click()
    ann.get_by_role("button", name="Ask for a second opinion on 12 rows").click()
    expect(ann.get_by_role("button", name="Ask for a second opinion")).to_be_disabled()
    bob.reload()
    expect(bob.get_by_text("The count is hidden")).to_be_visible()
    assert {press(bob, "n") for _ in range(4)} == hers.keys() - {noted}
    expect(bob.get_by_text("Your part is done")).to_be_visible()
    expect(bob.get_by_text("both readings of 3 disputed rows")).to_be_visible()

    follow_link(bob, own_link, "Check 1 of 50.")
    bob.get_by_role("button", name="No N").click()
    bob.keyboard.press("Space")  # It is meant to scroll, and must not press the button again.
    saved(bob)
    expect(bob.get_by_text("Check 2 of 50.")).to_be_visible()


@pytest.mark.parametrize("columns", [2, pytest.param(2000, marks=pytest.mark.slow)])
def test_with_no_folder_the_browser_keeps_the_verdicts(visit, server, columns):
    frame, page = table(60, columns), visit("/your-data")
    begin(page, frame, 40)
    given = [press(page, key) for key in "ynn"]
    saved(page)
    page.wait_for_function("Object.keys(localStorage).some((key) => key.includes('/review/'))")
    with server.killed():
        given.append(press(page, "y"))
        following = page.locator(".pu-row dd").first.inner_text()
    expect(page.get_by_text("kept in this browser · open the table")).to_be_visible()
    upload_table(page, frame[::-1])
    page.get_by_role("button", name="Go on with that review").click()
    page.get_by_role("button", name="Check more rows").click()
    expect(page.get_by_text("Measured by 4 random checks, which found 2.")).to_be_visible()
    expect(page.locator(".pu-row dd").first).to_have_text(following)
    press(page, "z")
    expect(page.locator(".pu-row dd").first).to_have_text(given[-1])
    settle(page)
    assert not list(server.data_folder.iterdir())


def test_two_people_screen_from_one_label_until_the_target_is_reached(
    visit, saving_server, reviews
):
    frame = table(260)
    ill = set(frame["name"][frame["x0"] > 0.8])
    frame["diagnosed"] = 1 * (frame["x0"] == frame["x0"].max())
    ann = visit(f"{saving_server.url}/your-data")
    upload_table(ann, frame)
    ann.get_by_role("button", name="Find them").click()
    expect(ann.get_by_text("What will it take?")).to_be_visible()
    choose(ann, "Target recall", "80%")
    settle(ann)
    assert not list(reviews.iterdir())
    ann.get_by_role("button", name="Start finding").click()
    expect(ann.get_by_text("Check 1.")).to_be_visible()
    bob, given = visit(ann.url), []
    for page, most in cycle([(ann, 9), (bob, 3)]):
        if page.wait_for_function(ROW_OR_TARGET).json_value() == "reached":
            break
        given += page.evaluate(ANSWER_TRULY, [sorted(ill), most])
    saved(ann), saved(bob)
    answers = list(stored(reviews).values())
    assert len(answers) == 2 and len(given) < 200
    assert all((a == "yes") == (name in ill) for own in answers for name, a in own.items())
    found = ill & {*answers[0], *answers[1]}
    assert len(found) + 1 >= 0.8 * len(ill)
    ann.reload()
    expect(ann.get_by_text(f"Found {len(found)} positives in")).to_be_visible()
    assert set(pd.read_csv(download(ann, "The positives found"))["name"]) == found

    choose(ann, "Target recall", "99%")
    expect(ann.locator(".pu-row dd").first).to_be_visible()
    expect(ann.get_by_role("combobox", name="Target recall")).not_to_be_focused()
    following = press(ann, "u")
    saved(ann)
    assert "unsure" in [own.get(following) for own in stored(reviews).values()]
