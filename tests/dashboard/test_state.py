import pytest
from streamlit.testing.v1 import AppTest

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
