import subprocess
import sys
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from benchmarks.firefox import find_firefox, firefox
from dashboard.launcher import main
from dashboard.views.lessons import LESSONS
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene

LAUNCHER = (sys.executable, "-m", "dashboard.launcher")
SHOWN = "document.querySelector('#stage[aria-busy=false]')"


@pytest.fixture
def page(browser):
    page, requests, errors = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors and all(url.startswith(("file:", "data:")) for url in requests)


def accuracy(name, **settings):
    return f"{fit_scene(make_scene(SceneSettings(**settings)), name).accuracy:.1%}"


def test_the_exported_lessons_work_from_a_folder(page, need, tmp_path):
    done = subprocess.run([*LAUNCHER, "--export-lessons", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.endswith("settings done\n")
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) < 20e6
    page.goto(front := (tmp_path / "index.html").as_uri())
    go_through_the_lessons(page)

    page.goto(f"{front}#lesson=playground&kappa=5.0&pi=0.79")
    expect(page.locator("#sentence")).to_contain_text(accuracy("naive", kappa=5, pi=0.8))
    assert page.locator("script[src*=playground]").count() <= 2, "only what was shown is loaded"
    (tmp_path / "pucore-pictures").rename(tmp_path / "away")
    page.get_by_role("link", name="Be the learner").click()
    expect(page.get_by_text("The pictures did not load")).to_be_visible()
    expect(page.locator("canvas:visible")).to_have_count(0)
    (tmp_path / "away").rename(tmp_path / "pucore-pictures")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("5 of 5 checks left")).to_be_visible()

    need("Firefox", find_firefox())
    with firefox() as tab:
        tab.open(f"{front}#lesson=learner", SHOWN)
        tab.click(".pu-pad", drag=80)
        tab.click("#challenge .pu-primary")
        tab.wait_for(f"document.body.innerText.includes('You get 99.') && {SHOWN}")
        tab.click("nav a[href$=playground]")
        tab.wait_for(f"document.querySelector('.pu-scores') && {SHOWN}")
        tab.click("#controls input[type=radio]")
        tab.wait_for(f"document.body.innerText.includes('mostly the clearest') && {SHOWN}")
        blank = """[...document.querySelectorAll('canvas')].filter((canvas) => !canvas
            .getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
        assert tab.value(f"{blank}.length") == 0


def go_through_the_lessons(page):
    for lesson in LESSONS.values():
        expect(page.get_by_role("heading", level=1)).to_have_text(lesson.question)
        values = {control.name: control.default for control in lesson.controls}
        first = lesson.controls[0]
        if page.get_by_role("slider").count():
            page.get_by_role("slider").press("End")
        else:
            page.locator(f"input[name={first.name}]").last.check()
        while (picture := lesson.picture(0, **values | {first.name: first.values[-1]})).waiting:
            picture.train_next()
        expect(page.locator("#sentence")).to_have_text(picture.sentence.replace("**", ""))
        expect(page.locator("[data-painted]")).to_have_count(len(picture.panels))
        for fold in ("Were you right?", "The formula"):
            page.get_by_text(fold, exact=True).click()
        expect(page.locator("#answer")).to_be_hidden()
        page.get_by_role("button", name=lesson.right, exact=True).click()
        expect(page.locator("#judged")).to_contain_text("Right: you said")
        for part in ("html", "#formula"):
            assert page.locator(part).first.evaluate("e => e.scrollWidth <= e.clientWidth")
        page.get_by_role("link", name="Next").click()


def test_a_scene_is_exported_with_its_controls_working(page, tmp_path):
    link = "http://host/?shape=cancer&kappa=7.5&methods=naive,pwe&controls=pi,methods,variance"
    done = subprocess.run([*LAUNCHER, "--export-scene", link, tmp_path], capture_output=True)
    assert done.stdout.startswith(b"6 settings, about 0.")
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_role("slider").press("Home")
    row = page.locator("tr[data-key=pwe]")
    expect(row).to_contain_text(accuracy("pwe", shape="cancer", kappa=7.5, pi=0))
    expect(page.get_by_text("William Wolberg")).to_be_visible()
    page.get_by_role("checkbox", name="PWE").uncheck()
    expect(row).to_be_hidden()


def test_the_button_builds_the_page(visit, page, tmp_path):
    explore = visit("/?n=200&methods=naive&tab=take&controls=kappa")
    explore.get_by_role("button", name="Build the page").click()
    with explore.expect_download() as download:
        explore.get_by_role("button", name="Download the page").click()
    ZipFile(download.value.path()).extractall(tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#sentence")).to_contain_text(accuracy("naive", n=200))


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (None, "not an export of pucore"),
        ("/?controls=kappa,pi,seed,checks", "1,080 settings"),
        ("/?shape=uploaded", "does not hold an uploaded table"),
        ("/?shape=painted", "a stroke of each class"),
        ("http://host/lessons?lesson=3", "not a link to Explore"),
        ("spiral.csv", "not a link to Explore"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_over_nothing(link, cause, tmp_path, capsys):
    (tmp_path / "index.html").write_text("my homepage")
    with pytest.raises(SystemExit) as stop:
        main([*(["--export-scene", link] if link else ["--export-lessons"]), str(tmp_path)])
    assert stop.value.code == 2 and cause in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "my homepage"
