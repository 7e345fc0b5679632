"""Other ways to serve the dashboard, and another browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks import serving
from benchmarks.firefox import find_firefox, firefox
from pucore.experiments.sweep import read_results
from pucore.reports.sweep import summary_table
from tests.browser.steps import (
    go_to,
    upload,
    wait_until,
)

ROOT = Path(__file__).parents[2]
STREAMLIT = (
    *(sys.executable, "-m", "streamlit", "run", str(ROOT / "dashboard" / "app.py")),
    *("--server.headless=true", "--server.address=127.0.0.1", "--logger.hideWelcomeMessage=true"),
    *("--server.baseUrlPath=class/pu", "--server.port"),
)


def test_streamlit_run_under_a_base_path_behind_the_docs_nginx(visit, need, tmp_path):
    nginx = need("nginx", shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"))
    (block,) = re.findall(
        r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.S
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with serving.running(STREAMLIT, tmp_path) as server:
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
            + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{port};"
            + f"{block.replace('http://127.0.0.1:8501', server.url)} }} }}"
        )
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "log"]) as proxy:
            base = f"http://127.0.0.1:{port}/class/pu"
            try:
                wait_until(lambda: (tmp_path / "nginx.pid").exists() or proxy.poll() is not None)
                page = visit(f"{base}/lessons")
                expect(page.locator(".pu-plot[data-painted]")).to_have_count(3)
                expect(page.locator(".stApp")).to_have_css("color", "rgb(27, 35, 51)")
                go_to(page, "Your data")
                # Unless it is told otherwise, nginx refuses an upload of over 1 MB.
                upload(page, b"a,s\n" + (b"x" * 2046 + b",0\n") * 1024)
                expect(page.get_by_text("1,024 rows")).to_be_visible()
                page.goto(f"{base}?n=200&methods=naive&tab=closer")
                expect(page.locator(".js-plotly-plot")).to_have_count(2)
                page.get_by_role("radio", name="Take it away").click()
                expect(page.get_by_test_id("stCode").first).to_contain_text(f"{base}/?v=1")
            finally:
                proxy.terminate()


@pytest.mark.slow
def test_explore_and_a_comparison_in_firefox(server, need):
    need("Firefox", find_firefox())
    with firefox() as tab:
        tab.open(f"{server.url}/?n=300&methods=lbe-lf&fan=0")
        tab.wait_for(
            "document.querySelectorAll('[data-section=opening] [data-painted]').length === 6"
        )
        blank = """[...document.querySelectorAll('.pu-plot')].some((canvas) => !canvas
            .getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
        assert tab.value(blank) is False
        tab.click("[data-section=opening] canvas", across=0.275)  # the middle of the negatives
        tab.wait_for("document.body.innerText.includes('rests on 1 checked point')")
        tab.open(f"{server.url}/your-data")
        tab.click(".st-key-example-patients button")
        tab.wait_for(
            "document.querySelector('.report-findings') && document.querySelector('.scatterlayer "
            "path')"
        )
        assert tab.value("document.querySelectorAll('[data-error]').length") == 0


def test_the_latex_table_compiles_and_fits_its_page(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on PATH")
    table = summary_table(read_results(ROOT / "tests/stored/sweep-format-1.csv")).to_latex()
    document = f"\\documentclass{{article}}\\begin{{document}}\n{table}\n\\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout


def test_the_browser_may_keep_the_scripts_but_not_the_page(visit):
    page = visit("/?n=300&methods=naive")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    script = next(name for name in loaded if name.endswith("/canvas.js"))
    assert "immutable" in page.request.get(script).headers["cache-control"]
    assert "immutable" not in page.request.get(page.url).headers["cache-control"]
