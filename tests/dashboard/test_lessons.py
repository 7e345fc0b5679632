from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

from dashboard.links import read_query
from dashboard.shared_fits import shared_fit
from dashboard.views.lessons import LESSONS
from pucore import METHODS
from tests.dashboard.stage import frame, moved, offers, said, sections, stage


def visit(**query):
    page = AppTest.from_string(
        "from dashboard.views.lessons import show; show()", default_timeout=90
    )
    page.query_params.update(query)
    page.run()
    assert not page.exception
    return page


def cards(page):
    return sections(page)["lesson"]["panels"]


def value(page, name):
    return parse_qs(stage(page)["link"])[name][0]


def in_explore(page):
    return read_query(parse_qs(urlsplit(offers(page)["Open this in Explore"]["href"]).query))


def text(page):
    return " ".join(each.value for each in page.markdown)


@pytest.mark.parametrize("number", list(LESSONS)[:8])
def test_a_link_opens_the_whole_lesson_and_leads_to_the_same_numbers_in_explore(number):
    if number == "6":
        pytest.importorskip("torch")
    page = visit(lesson=number)
    assert page.title[0].value == LESSONS[number].question
    assert 1 <= len(stage(page)["controls"]) <= 2
    assert "Predict first" in text(page) and len(page.latex) == 1
    assert len(cards(page)) in (3, 4) and all(card["layers"] for card in cards(page))
    if number == "4":  # Explore shows the end of the fit
        moved(page, rounds=100)
    view = in_explore(page)
    right = [shared_fit(view.settings, name).accuracy for name in view.methods]
    shown = {c["value"].removesuffix(" right") for c in cards(page) if c["key"] != "fan"}
    if number == "7":  # its sentence has the scores
        assert f"**{right[-1]:.0%}** in A" in said(page)
    else:
        shown = {text for text in shown if "%" in text}
        assert shown and shown <= {f"{accuracy:.1%}" for accuracy in right}


def test_the_real_case_reveals_the_truth_only_at_the_end():
    page = visit(lesson="9")
    assert "1,448" in said(page) and "315" not in text(page) + str(frame(page))
    assert "**315**" in said(moved(page, knowledge="all"))


def test_lesson_4s_link_keeps_its_round():
    assert in_explore(visit(lesson="4", rounds="12")).iteration == 12


def test_a_dragged_control_gives_the_picture_of_its_link():
    page = visit(lesson="3")
    dragged = frame(page, kappa=4, strategy="boundary", moving="kappa")
    assert frame(page) != dragged == frame(visit(lesson="3", kappa="4", strategy="boundary"))


def test_next_leads_on_and_leaves_the_last_lessons_settings_behind():
    page = visit(lesson="1", pi="0.9")
    page.button("next").click().run()
    assert page.title[0].value == LESSONS["2"].question
    assert float(value(page, "pi")) == LESSONS["2"].controls[0].default


def test_an_absurd_link_is_clamped():
    page = visit(lesson="3", kappa="1e99", strategy="<b>", seed="-4")
    assert (float(value(page, "kappa")), value(page, "strategy")) == (20, "sideways")
    assert visit(lesson="seven", pi="nan").title[0].value == LESSONS["1"].question


@given(st.one_of(st.text(), st.floats().map(str)))
def test_any_text_in_a_link_lands_on_a_step_of_the_slider(text):
    assert LESSONS["1"].controls[0].read(text) in [step / 20 for step in range(19)]


def test_the_reference_covers_the_registry():
    shown = text(visit(lesson="methods"))
    assert all(method.title in shown for method in METHODS.values())


def test_a_lesson_is_as_it_was_left():
    page = visit(lesson="3", kappa="3")
    page.button_group("lesson").set_value("2").run()
    page.button_group("lesson").set_value("3").run()
    assert float(value(page, "kappa")) == 3


def test_the_answer_waits_for_a_prediction():
    page = visit(lesson="2")
    assert LESSONS["2"].answer not in text(page)
    page.button_group("guess2").set_value("Collapse").run()
    assert f"**Not quite:** you said “Collapse”. {LESSONS['2'].answer}" in text(page)


def test_lesson_7s_link_opens_the_world_that_is_shown():
    assert in_explore(visit(lesson="7", world="mirror")).settings.world == "mirror"


def test_each_exercise_and_challenge_links_to_explore():
    links = [b.proto.url for b in visit(lesson="exercises").get("link_button")]
    views = [read_query(parse_qs(urlsplit(link).query)) for link in links]
    assert [view.tab for view in views] == ["learn"] * 5 + ["story"] * 4
