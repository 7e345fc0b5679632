"""The list of pages. Each is imported when first opened, and none can show a traceback."""

import functools
import importlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from dashboard.live import FAULT
from dashboard.markdown_escape import escape
from dashboard.widget_state import note_page_opened
from pucore._core.errors import InputError

_TITLES = {"explore": "Explore", "your_data": "Your data", "lessons": "Lessons", "study": "Study"}

# Two threads that import the scientific packages at once can see each other's half-made modules.
IMPORT_LOCK = threading.RLock()


def load_page(name: str) -> Callable[[], None]:
    with IMPORT_LOCK:
        return importlib.import_module(f"dashboard.views.{name}").show


def _show(name: str) -> None:
    with errors_as_messages():
        note_page_opened(name)
        show = load_page(name)
        if name != "explore":
            from dashboard.charts import keep_explore_address

            keep_explore_address()
        show()


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Show a message in place of a traceback. Every page and every fragment runs inside this."""
    try:
        yield
    except InputError as error:
        st.error(escape(error))
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        st.error(FAULT)


def make_pages() -> list[Any]:
    """Streamlit's records of the pages. The first, Explore, is at the root."""
    return [
        st.Page(functools.partial(_show, name), title=title, url_path=name.replace("_", "-"))
        for name, title in _TITLES.items()
    ]
