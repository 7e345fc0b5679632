import subprocess
import sys

from playwright.sync_api import expect

from dashboard.views.lessons import LESSONS

EXPORT = (sys.executable, "-m", "dashboard.launcher", "--export-lessons")


def test_the_exported_lessons_work_from_a_folder(browser, tmp_path):
    done = subprocess.run([*EXPORT, tmp_path / "site"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert sum(file.stat().st_size for file in (tmp_path / "site").iterdir()) < 15e6
    page, requests, errors = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "site" / "index.html").as_uri())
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
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", name="LBE-LF", exact=True)).to_be_visible()
    page.close()
    assert not errors and all(url.startswith(("file:", "data:")) for url in requests)


def test_someone_elses_front_page_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("my homepage")
    done = subprocess.run([*EXPORT, tmp_path], capture_output=True, text=True)
    assert done.returncode == 2 and "not an export of pucore" in done.stderr
    assert (tmp_path / "index.html").read_text() == "my homepage"
