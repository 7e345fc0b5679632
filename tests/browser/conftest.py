"""One dashboard and one Chromium for all the browser tests."""

import os
import re

import pytest
from playwright.sync_api import expect

from benchmarks import serving

expect.set_options(timeout=60_000)
FOREIGN = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")


@pytest.fixture(scope="session")
def need():
    """``need(program, path)`` gives the path of a program, and skips the test if there is none."""

    def checked(program, found):
        if not found and os.environ.get("PUCORE_REQUIRE_BROWSER") == "1":
            pytest.fail(f"PUCORE_REQUIRE_BROWSER=1, but there is no {program} on PATH")
        return found or pytest.skip(f"needs {program} on PATH")

    return checked


@pytest.fixture(scope="session")
def browser(need):
    need("Chromium", serving.find_chromium())
    with serving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving.running(folder=tmp_path_factory.mktemp("elsewhere")) as server:
        yield server


@pytest.fixture
def settle():
    """``settle(page)`` waits until the script has ended and every chart is drawn."""
    return serving.settle


@pytest.fixture
def go_to():
    """``go_to(page, title)`` opens another page by the top bar."""

    def follow(page, title):
        serving.settle(page)
        page.get_by_test_id("stHeader").get_by_role("link", name=title).click()
        expect(page).to_have_title(re.compile(title))
        serving.settle(page)

    return follow


@pytest.fixture
def visit(browser, server):
    """``visit(path, **context_options)`` opens a settled page as a new visitor.

    The test fails if a page asks for anything from another host, throws, or shows a fault.
    """
    contexts, faults = [], []

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def open_page(path="/", **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.route(FOREIGN, refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.goto(path if path.startswith("http") else server.url + path)
        serving.settle(page)
        return page

    yield open_page
    for context in contexts:
        for page in context.pages:
            shown = page.locator("[data-testid=stException], [data-error]")
            faults += shown.or_(page.get_by_text("a fault in pucore")).all_inner_texts()
        context.close()
    assert not faults
