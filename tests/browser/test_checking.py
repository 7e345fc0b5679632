"""Checking rows as people do: quickly, on a slow link, together, and through failures."""

import json
import os
import random
import signal
import sys
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks import serving
from benchmarks.slow_link import slow_link
from pucore.records.review_file import ReviewFile as Record

ANSWERS = {"y": "yes", "n": "no", "u": "unsure"}
# Notes the name on the screen as each key goes down, before the page can react to it.
WATCH = """window.seen = []; addEventListener("keydown", ({ key }) =>
    seen.push([key, document.querySelector(".pu-row dd")?.textContent]), true)"""


# A busy server, whose every run sends each element by itself and lingers after an empty slot.
LOADED = """
import sys, time
from streamlit.runtime.scriptrunner_utils.script_run_context import ScriptRunContext
from dashboard.launcher import main

def enqueue(context, message, send=ScriptRunContext.enqueue):
    send(context, message)
    time.sleep(0.1 if message.delta.new_element.HasField("empty") else 0.003)

ScriptRunContext.enqueue = enqueue
main(sys.argv[1:])
"""
REBUILDS = """window.rebuilds = 0; let place = document.querySelector(".pu-check").parentElement;
    new MutationObserver(() => {
        const now = document.querySelector(".pu-check")?.parentElement;
        if (now !== place) [place, rebuilds] = [now, rebuilds + 1];
    }).observe(document.body, { childList: true, subtree: true })"""


def table(n=600, columns=2):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, columns)).round(3)).add_prefix("x")
    frame.insert(0, "name", [f"P{k:04d}" for k in rng.permutation(n)])
    return frame.assign(diagnosed=1 * (frame["x0"] + rng.normal(size=n) > 1.2))


def upload(page, frame):
    file = {"name": "t.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.locator("input[type=file]").first.set_input_files(file)


def begin(page, frame, rows):
    upload(page, frame)
    page.get_by_role("button", name="Check a sample").click()
    page.get_by_role("spinbutton", name="Rows to check").fill(str(rows))
    page.get_by_role("button", name="Draw them at random").click()
    expect(page.get_by_text(f"Check 1 of {rows}.")).to_be_visible()


def press(page, key):
    """Returns the name that was on the screen."""
    page.wait_for_function("document.querySelector('.pu-row dd')")
    page.keyboard.press(key)
    return page.evaluate("seen.at(-1)[1]")


def watched(page):
    page.add_init_script(WATCH)
    page.evaluate(WATCH)
    return page


def saved(page):
    expect(page.locator(".pu-saving")).to_contain_text("All")


def stored(folder):
    """Each reviewer's answers and notes, by the name in the row."""
    record = Record(next(folder.rglob("*.review")))
    version = next(record.versions())
    names = dict(zip(version.keys.tolist(), version.cells["name"], strict=True))
    return {
        reviewer: {names[key]: entry.answer + entry.note for key, entry in entries.items()}
        for reviewer, entries in record.history().by_reviewer.items()
    }


def dashboard(folder=None, port=0):
    reviews = ("--reviews", str(folder)) if folder else ()
    return serving.running((*serving.DASHBOARD[:-1], *reviews, "--port"), port=port)


def test_200_quick_verdicts_outlast_a_slow_link_a_reload_and_a_killed_server(visit, tmp_path):
    rng, given = random.Random(0), {}

    def decided():
        return sum(answer != "unsure" for answer in given.values())

    def answer_until(total):
        while len(given) < total:
            if given and rng.random() < 0.1:
                for _ in range(min(rng.randint(1, 3), len(given))):
                    press(page, "z")
                    expect(page.locator(".pu-row dd").first).to_have_text(given.popitem()[0])
            key = rng.choice("ynnu")
            name = press(page, key)
            assert name not in given
            given[name] = ANSWERS[key]

    with ExitStack() as stack:
        server = stack.enter_context(dashboard(tmp_path))
        link = stack.enter_context(slow_link(server.port))
        page = watched(visit(server.owner_url("/your-data").replace(server.url, link)))
        assert "token" not in page.url
        begin(page, table(), 220)
        answer_until(70)
        page.reload()
        answer_until(130)
        saved(page)
        expect(page.get_by_text(f"Measured by {decided()} random checks")).to_be_visible()
        serving.settle(page)
        confirmed = dict(given)
        os.kill(server.pid, signal.SIGKILL)
        assert list(stored(tmp_path).values()) == [confirmed]
        for _ in range(5):
            given[press(page, "n")] = "no"
        expect(page.get_by_text("5 not yet saved")).to_be_visible()
        server = stack.enter_context(dashboard(tmp_path, server.port))
        saved(page)
        expect(page.get_by_role("dialog")).to_have_count(0)
        answer_until(200)
        saved(page)
        assert list(stored(tmp_path).values()) == [given]

        following = page.locator(".pu-row dd").first.inner_text()
        page.close()
        expect(visit(f"{server.url}/your-data").get_by_text("Your reviews")).to_have_count(0)
        page = visit(server.owner_url("/your-data"))
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text("Check 201 of 220.")).to_be_visible()
        expect(page.locator(".pu-row dd").first).to_have_text(following)
        page.go_back()
        expect(page.get_by_role("button", name="Check more rows")).to_be_visible()


def test_notes_typed_across_reruns_on_a_loaded_server_are_never_verdicts(visit, tmp_path):
    command = sys.executable, "-c", LOADED, "--no-browser", "--reviews", str(tmp_path), "--port"
    with serving.running(command) as server:
        page = watched(visit(f"{server.url}/your-data"))
        begin(page, table(), 40)
        serving.settle(page)
        page.evaluate(REBUILDS)
        given, note = {press(page, "n"): "no"}, "any young nun, you say"
        for key in "yun":  # the page runs again half a second after each verdict
            page.get_by_label("Note", exact=True).click()
            page.keyboard.type(f"{note}\n", delay=70)
            given[press(page, key)] = ANSWERS[key] + note
        saved(page)
        assert list(stored(tmp_path).values()) == [given] and page.evaluate("rebuilds") == 0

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
        serving.settle(page)
        assert {name: own for name, own in stored(tmp_path).items() if own} == {"Ann": given}


def test_the_browser_opens_what_an_earlier_release_kept_and_says_when_it_is_full(visit):
    """Five verdicts, two of them yes. Never write that file again."""
    kept = json.loads((Path(__file__).parents[1] / "stored" / "storage-618d885.json").read_text())
    (page := visit("/your-data")).evaluate(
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
    page.reload()
    frame = pd.DataFrame({"id": [f"P{k}" for k in range(60)], "x": np.arange(60) % 13 / 4})
    upload(page, frame.assign(s=1 * (frame.index % 5 == 0)))
    page.get_by_role("button", name="Check more rows").click()
    expect(page.get_by_text("Check 6 of 48.")).to_be_visible()
    serving.settle(page)
    page.reload()
    expect(page.get_by_text("Check 6 of 48.")).to_be_visible()
    expect(visit(page.url).get_by_text("does not have the review")).to_be_visible()

    rescue = page.get_by_role("button", name="Download the review file")
    expect(rescue).to_be_hidden()
    page.evaluate("""() => { for (let size = 2 ** 22; size >= 1; size /= 2) {
        try { localStorage.setItem(size, "x".repeat(size)) } catch {} } }""")
    press(watched(page), "y"), press(page, "n")
    expect(page.locator(".pu-saving")).to_have_text("2 answers are not kept")
    with page.expect_download() as download:
        rescue.click()
    history = Record(Path(download.value.path())).history()
    assert sorted(map(history.answer, history.answered)) == ["no"] * 4 + ["yes"] * 3


def test_a_reload_that_would_lose_an_upload_asks_first(visit):
    for path in ("/your-data", "/?shape=uploaded"):
        page = visit(path)
        assert page.evaluate("window.onbeforeunload === null")
        upload(page, table(100))
        page.wait_for_function("window.onbeforeunload !== null")
        serving.settle(page)


def test_colleagues_stray_keys_notes_and_corrections(visit, tmp_path):
    def introduce(page, name):
        page.get_by_label("Checking as").fill(name)
        page.keyboard.press("Enter")
        return watched(page)

    with dashboard(tmp_path) as server:
        ann = visit(f"{server.url}/your-data")
        begin(ann, table(), 80)
        introduce(ann, "Ann").wait_for_selector(".pu-row dd")
        for _ in range(10):  # held down
            ann.keyboard.down("n")
        ann.keyboard.up("n")
        hers = {ann.evaluate("seen[0][1]"): "no"}
        ann.get_by_role("tab", name="In a spreadsheet").click()
        expect(ann.get_by_role("button", name="Download the sheet")).to_be_visible()
        ann.keyboard.press("y")
        ann.get_by_role("tab", name="Here").click()
        ann.get_by_label("Note", exact=True).press_sequentially("any day now\n")
        hers[noted := press(ann, "y")] = "yesany day now"

        bob = introduce(visit(ann.url), "Bob")
        his = {press(bob, "n"): "no" for _ in range(8)}
        hers |= {press(ann, "y"): "yes" for _ in range(3)}
        ann.get_by_text("Your earlier verdicts").click()
        ann.get_by_label("Search your verdicts").fill("day")
        expect(ann.locator(".pu-earlier button")).to_have_count(1)
        ann.locator(".pu-earlier button").click()
        assert press(ann, "u") == noted
        hers[noted] = "unsureany day now"
        saved(ann), saved(bob)
        assert stored(tmp_path) == {"Ann": hers, "Bob": his} and not hers.keys() & his.keys()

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
        serving.settle(bob)


def test_a_link_opens_its_own_review_where_a_table_has_two(visit, tmp_path):
    with dashboard(tmp_path) as server:
        ann, bob = (visit(f"{server.url}/your-data") for _ in range(2))
        begin(ann, table(), 30)
        begin(bob, table(), 50)
        for link, rows in ((ann.url, 30), (bob.url, 50)):
            bob.goto(link)
            expect(bob.get_by_text(f"Check 1 of {rows}.")).to_be_visible()
            serving.settle(bob)
            assert bob.url == link

        bob.get_by_role("button", name="No N").click()
        bob.keyboard.press("Space")  # to scroll
        saved(bob)
        expect(bob.get_by_text("Check 2 of 50.")).to_be_visible()


def test_with_no_folder_the_browser_keeps_the_verdicts(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path))
    frame = table(150, columns=2000)
    with dashboard() as server:
        page = watched(visit(f"{server.url}/your-data"))
        begin(page, frame, 40)
        given = [press(page, key) for key in "ynn"]
        saved(page)
        page.wait_for_function("Object.keys(localStorage).some((key) => key.includes('/review/'))")
        os.kill(server.pid, signal.SIGKILL)
        given.append(press(page, "y"))
        following = page.locator(".pu-row dd").first.inner_text()
    with dashboard(port=server.port):
        expect(page.get_by_text("kept in this browser · open the table")).to_be_visible()
        upload(page, frame[::-1])
        page.get_by_role("button", name="Go on with that review").click()
        page.get_by_role("button", name="Check more rows").click()
        expect(page.get_by_text("Measured by 4 random checks, which found 2.")).to_be_visible()
        expect(page.locator(".pu-row dd").first).to_have_text(following)
        press(page, "z")
        expect(page.locator(".pu-row dd").first).to_have_text(given[-1])
        serving.settle(page)
    assert not list(tmp_path.iterdir())


def test_two_people_screen_from_one_label_until_the_target_is_reached(visit, tmp_path):
    frame = table(260)
    ill = set(frame["name"][frame["x0"] > 0.8])
    frame["diagnosed"] = 1 * (frame["x0"] == frame["x0"].max())
    with dashboard(tmp_path) as server:
        ann = watched(visit(f"{server.url}/your-data"))
        upload(ann, frame)
        ann.get_by_role("button", name="Find them").click()
        expect(ann.get_by_text("What will it take?")).to_be_visible()
        ann.get_by_role("combobox", name="Target recall").click()
        ann.get_by_role("option", name="80%").click()
        serving.settle(ann)
        assert not list(tmp_path.iterdir())
        ann.get_by_role("button", name="Start finding").click()
        expect(ann.get_by_text("Check 1.")).to_be_visible()
        bob, given = watched(visit(ann.url)), []
        shown = "document.querySelector('.pu-row dd')?.textContent"
        reached = "document.body.innerText.includes('is reached, so') && 'reached'"
        for page in cycle([ann] * 3 + [bob]):
            if (name := page.wait_for_function(f"{shown} || {reached}").json_value()) == "reached":
                break
            page.keyboard.press("y" if name in ill else "n")
            given.append(name)
        saved(ann), saved(bob)
        answers = list(stored(tmp_path).values())
        assert len(answers) == 2 and len(given) < 200
        assert all((a == "yes") == (name in ill) for own in answers for name, a in own.items())
        found = ill & {*answers[0], *answers[1]}
        assert len(found) + 1 >= 0.8 * len(ill)
        ann.reload()
        expect(ann.get_by_text(f"Found {len(found)} positives in")).to_be_visible()
        with ann.expect_download() as download:
            ann.get_by_role("button", name="The positives found").click()
        assert set(pd.read_csv(download.value.path())["name"]) == found

        ann.get_by_role("combobox", name="Target recall").click()
        ann.get_by_role("option", name="99%").click()
        expect(ann.locator(".pu-row dd").first).to_be_visible()
        expect(ann.get_by_role("combobox", name="Target recall")).not_to_be_focused()
        following = press(ann, "u")
        saved(ann)
        assert "unsure" in [own.get(following) for own in stored(tmp_path).values()]
