from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from streamlit.runtime.scriptrunner import StopException
from streamlit.testing.v1 import AppTest

from dashboard import charts

PAGE = """
import streamlit as st
from dashboard.widget_state import kept, menu

if options := st.session_state["options"]:
    st.selectbox("One", **menu(kept("one"), options))
    st.multiselect("Several", **menu(kept("several"), options, options[:1]))
"""


@pytest.mark.parametrize(
    ("lists", "one", "several"),
    [(["b", "", "ab"], "b", ["b"]), (["b", "cab"], "b", ["b"]), (["b", "ac"], "a", [])],
)
def test_a_rebuilt_menu_shows_the_value_that_the_server_holds(lists, one, several):
    app = AppTest.from_string(PAGE)
    for options in lists:
        app.session_state["options"] = list(options)
        app.run()
    single, multiple = app.selectbox[0], app.multiselect[0]
    assert single.value == single.options[single.proto.default] == one
    assert multiple.value == [multiple.options[at] for at in multiple.proto.default] == several


def test_a_report_whose_handling_is_stopped_is_handled_by_the_next_run(monkeypatch):
    component, handle = Mock(), Mock(side_effect=[None, StopException, None, None])
    sent = SimpleNamespace(report=[[1, "first"], [2, "second"]])
    monkeypatch.setattr(charts.st, "session_state", {"stage": sent})
    monkeypatch.setattr(charts, "_component", lambda _: component)
    charts.mount("stage", "stage", {}, handle)
    take_reports = component.call_args.kwargs["on_report_change"]
    with pytest.raises(StopException):
        take_reports()
    sent.report.append([3, "third"])
    take_reports()
    assert [call.args[0] for call in handle.mock_calls] == ["first", "second", "second", "third"]
