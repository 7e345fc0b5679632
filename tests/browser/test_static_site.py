"""The lessons and scenes that are exported as sites, opened from a folder with no server."""

import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from benchmarks.firefox import find_firefox, firefox
from dashboard.launcher import main
from dashboard.static_site import lessons
from dashboard.views.lessons import LESSONS
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from tests.browser.steps import (
    PATIENCE_SECONDS,
    download,
)

PLAYGROUND_VALUES = {"strategy": "confident", "kappa": 5.0, "pi": 0.8}
SHOWN = "document.querySelector('.pu-frames[aria-busy=false]')"


@pytest.fixture
def page(browser):
    page, requests, errors = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.set_default_timeout(1000 * PATIENCE_SECONDS)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors and all(url.startswith(("file:", "data:")) for url in requests)


def accuracy(name, **settings):
    return f"{fit_scene(make_scene(SceneSettings(**settings)), name).accuracy:.1%}"


def on_a_small_grid(site_page):
    """The page with only the values that these tests choose, besides those that it opens at."""
    chosen = {}
    if site_page.name == "playground":
        chosen = PLAYGROUND_VALUES
    elif site_page.name in LESSONS:
        chosen = {site_page.controls[0].name: site_page.controls[0].values[-1]}

    def narrowed(control):
        wanted = control.default, chosen.get(control.name)
        places = [place for place, value in enumerate(control.values) if value in wanted]
        titles = control.titles and [control.titles[place] for place in places]
        return replace(control, values=[control.values[place] for place in places], titles=titles)

    return replace(site_page, controls=list(map(narrowed, site_page.controls)))


@pytest.fixture(scope="module")
def small_site(browser, tmp_path_factory):
    """The front page of the lessons' site, exported on a small grid."""
    folder, pages = tmp_path_factory.mktemp("site"), lessons.lesson_pages()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lessons, "lesson_pages", lambda: list(map(on_a_small_grid, pages)))
        assert main(["--export-lessons", str(folder)]) == 0
    return folder / "index.html"


def test_the_exported_lessons_work_from_a_folder(page, small_site):
    page.goto(small_site.as_uri())
    go_through_the_lessons(page)


@pytest.mark.slow
def test_the_lessons_work_on_their_whole_grid_which_stays_small(page, tmp_path):
    assert main(["--export-lessons", str(tmp_path)]) == 0
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) < 20e6
    page.goto((tmp_path / "index.html").as_uri())
    go_through_the_lessons(page)


def test_the_playground_opens_at_the_nearest_setting_and_loads_only_that(page, small_site):
    page.goto(f"{small_site.as_uri()}#lesson=playground&kappa=5.0&pi=0.79")
    expect(page.locator(".pu-sentence")).to_contain_text(accuracy("naive", kappa=5, pi=0.8))
    expect(page.locator("script[src*=playground]")).to_have_count(1)
    page.get_by_role("combobox", name="Who gets labeled").select_option("confident")
    expect(page.locator("#stage")).to_contain_text("mostly the clearest")


def test_a_challenge_whose_pictures_came_late_can_be_played(page, small_site, tmp_path):
    shutil.copytree(small_site.parent, tmp_path, dirs_exist_ok=True)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("[data-painted]").first).to_be_visible()
    (tmp_path / "pucore-pictures").rename(tmp_path / "away")
    page.get_by_role("link", name="Be the learner").click()
    expect(page.get_by_text("The pictures did not load")).to_be_visible()
    expect(page.locator("canvas:visible")).to_have_count(0)
    (tmp_path / "away").rename(tmp_path / "pucore-pictures")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("5 of 5 checks left")).to_be_visible()

    (pad := page.locator(".pu-pad")).hover()
    box = pad.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 0.8 * box["height"])
    page.mouse.up()
    page.get_by_role("button", name="Show the truth").click()
    expect(page.get_by_text("You get 99.")).to_be_visible()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_text("5 of 5 checks left")).to_be_visible()
    expect(page.get_by_text("LBE-LF").locator("visible=true")).to_have_count(0)


@pytest.mark.slow
def test_the_challenge_and_the_playground_work_in_firefox(need, small_site):
    need("Firefox", find_firefox())
    front = small_site.as_uri()
    with firefox() as tab:
        tab.open(f"{front}#lesson=learner", SHOWN)
        tab.click(".pu-pad", drag=80)
        tab.click("#challenge .pu-primary")
        tab.wait_for(f"document.body.innerText.includes('You get 99.') && {SHOWN}")
        tab.click("nav a[href$=playground]")
        tab.wait_for(f"document.querySelector('.pu-scores') && {SHOWN}")
        tab.click(".pu-slider input", across=0.05)
        tab.wait_for(f"location.hash.includes('kappa=5') && {SHOWN}")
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
        picture = lesson.finished_picture(0, **values | {first.name: first.values[-1]})
        expect(page.locator(".pu-sentence")).to_have_text(picture.sentence.replace("**", ""))
        expect(page.locator("[data-painted]")).to_have_count(len(picture.panels))
        for fold in ("Were you right?", "The formula"):
            page.get_by_text(fold, exact=True).click()
        expect(page.locator("#answer")).to_be_hidden()
        page.get_by_role("button", name=lesson.right, exact=True).click()
        expect(page.locator("#judged")).to_contain_text("Right: you said")
        for part in ("html", "#formula"):
            assert page.locator(part).first.evaluate("e => e.scrollWidth <= e.clientWidth")
        page.get_by_role("link", name="Next").click()


def test_a_scene_is_exported_with_its_controls_working(page, tmp_path, capsys):
    link = "http://host/?shape=cancer&kappa=7.5&methods=naive,pwe&controls=pi,methods,variance"
    assert main(["--export-scene", link, str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("6 settings, about 0.")
    assert f'<iframe src="{tmp_path.name}/index.html"' in printed.out
    assert printed.err.endswith("settings done\n")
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
    ZipFile(download(explore, "Download the page")).extractall(tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator(".pu-sentence")).to_contain_text(accuracy("naive", n=200))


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
