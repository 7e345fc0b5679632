import pytest
from streamlit.testing.v1 import local_script_runner


@pytest.fixture(autouse=True)
def no_search_for_packaged_components(monkeypatch):
    """Each ``AppTest`` would read every installed package's metadata, for a third of a second.

    The dashboard registers its components itself, so that search finds nothing that it needs.
    """
    manager = "streamlit.components.v2.component_manager.BidiComponentManager"
    monkeypatch.setattr(f"{manager}.discover_and_register_components", lambda *_, **__: None)


@pytest.fixture(autouse=True)
def no_polling_while_a_page_runs(monkeypatch):
    """``AppTest`` would wake every millisecond to read all the page's events, which slows it."""
    poll = local_script_runner.require_widgets_deltas

    def wait(runner, timeout):
        runner._script_thread.join(timeout)
        poll(runner, 1)

    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", wait)
