import pytest


@pytest.fixture(autouse=True)
def no_search_for_packaged_components(monkeypatch):
    """Each ``AppTest`` would read every installed package's metadata, for a third of a second.

    The dashboard registers its components itself, so that search finds nothing that it needs.
    """
    manager = "streamlit.components.v2.component_manager.BidiComponentManager"
    monkeypatch.setattr(f"{manager}.discover_and_register_components", lambda *_, **__: None)
