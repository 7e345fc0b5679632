import html
import re

from hypothesis import given
from hypothesis import strategies as st

from dashboard.markdown_escape import escape
from pucore.plots.style import literal

AWKWARD = st.text("![]()<>*_`$:/@#&%{}\\-w.a \n")


@given(AWKWARD)
def test_markdown_sees_no_live_punctuation_and_the_same_words(text):
    escaped = escape(text).replace("\u2060", "")
    assert set(re.sub(r"\\.", "", escaped)) <= set("wa ")
    assert re.sub(r"\\(.)", r"\1", escaped) == " ".join(text.split())


@given(AWKWARD)
def test_plotly_sees_no_tag_template_or_formula(text):
    assert not re.search(r"[<>$]|%\{", literal(text))
    assert html.unescape(literal(text)) == text


def test_a_page_names_the_option_and_not_its_flag():
    assert escape("Set the encoding (--encoding) now") == "Set the encoding now"
