import gc
import json
import weakref
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import dashboard
from dashboard.cache import CACHE
from dashboard.links import PAPER_METHODS, TABS, View, explore_link, read_query
from dashboard.live import FAULT, frame_json
from pucore import make_shape
from pucore.data.shapes import SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.methods.lookup import resolve_method
from pucore.methods.registry import METHODS
from pucore.reports.scene_code import sample_csv
from tests.dashboard.stage import cards, component, frame, moved, offers, said, sections, stage

APP = Path(dashboard.__file__).with_name("app.py")


def opened(link="methods=lbe-lf&n=200"):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(parse_qs(link))
    return app.run()


def linked(app):
    query = app.query_params
    return read_query({name: [v] if isinstance(v, str) else v for name, v in query.items()})


@pytest.fixture
def small_map(monkeypatch):
    """One row of the accuracy map, in place of five."""
    monkeypatch.setattr("dashboard.views.explore.accuracy_map.PIS", (0.6,))


@pytest.fixture
def quick_seed(monkeypatch):
    """Small forests, and a link's seed that keeps their cached results from all other tests."""
    monkeypatch.setattr("pucore._core.trees._TREES", 24)
    return "seed=24"


def faults(app):
    if stage(app)["framed"]:
        frame(app)
    return [item.value for item in (*app.exception, *app.error)]


def test_it_opens_on_a_trained_and_telling_example():
    app = opened("")
    assert not faults(app)
    assert stage(app)["controls"][0]["label"].startswith("κ")
    assert list(cards(app, "opening")) == ["seen", "naive", "fit", "truth", "true-eta", "eta"]
    assert list(cards(app, "etas")) == ["true-eta", "lbe-lf", "lbe-mlp", "pwe"]
    assert not any(card["pending"] for card in cards(app, "boundaries").values())
    naive, lbe = (fit_scene(make_scene(SceneSettings()), name) for name in ("naive", "lbe-lf"))
    assert lbe.accuracy > naive.accuracy + 0.2
    for key, fit in (("naive", naive), ("fit", lbe)):
        assert cards(app, "opening")[key]["value"] == f"{fit.accuracy:.1%}"
        assert f"{fit.accuracy:.1%}" in said(app)
    assert cards(app, "boundaries")["nnpu"]["note"] == "Told the true prior"


def test_the_shared_link_gives_the_picture_back():
    app = opened("methods=lbe-lf&methods=upu&n=200&kappa=3.5&published=1&estimate_prior=1&seed=1")
    assert list(cards(app, "boundaries")) == ["lbe-lf-paper", "upu"]
    assert cards(app, "boundaries")["upu"]["note"].startswith("Estimates")

    app.button_group(key="explore_tab").set_value("take").run()
    shared = opened(urlsplit(app.code[0].value).query)
    app.button_group(key="explore_tab").set_value("story").run()
    assert cards(shared, "boundaries") == cards(app, "boundaries")


def after_moves(link, *moves):
    """The view that the page holds after the browser has reported these moves."""
    app = AppTest.from_string(
        "from urllib.parse import parse_qs\n"
        "from dashboard.views.explore import view_state\n"
        "view_state.current_view()\n"
        f"for move in {moves!r}: view_state.make_move(parse_qs(move))\n"
        "view_state.write_address()"
    )
    app.query_params.update(parse_qs(link))
    return linked(app.run())


def test_moves_go_into_the_link_as_a_link_would_read_them():
    view = after_moves("n=200", "kappa=3.5&nested=1", "pi=7&uploaded=x&methods=upu&methods=os:x")
    assert view == View(SceneSettings(kappa=3.5, pi=0.95, n=200, nested=True), ("upu",))


def test_clicks_end_with_their_shape():
    assert after_moves("clicks=1_1", "kappa=1").settings.clicks
    assert not after_moves("clicks=1_1", "shape=cancer").settings.clicks


def test_a_preset_sets_the_papers_figure_until_a_control_moves():
    name = "Supplement 2: overlap, boundary"
    view = after_moves("methods=naive&n=200&shape=xor", f"preset={name}")
    assert view == View(SceneSettings(strategy="boundary", variance=1.7), PAPER_METHODS)
    app = opened(urlsplit(explore_link(view)).query)
    assert parse_qs(stage(app)["link"])["preset"] == [name]
    assert "preset" not in parse_qs(stage(moved(app, pi=0.5))["link"])


def test_a_drag_gets_the_section_in_sight_and_the_same_pictures_as_a_link():
    app = opened("methods=lbe-lf&methods=upu&methods=forest&n=200&seed=31&fan=0")
    dragged = sections(app, kappa=3, moving="kappa")
    assert list(dragged) == ["opening"]
    assert not any(key[1:2] == ("upu",) and key[0].seed == 31 for key in fit_keys())
    below = cards(app, "boundaries", kappa=3, moving="kappa", section="boundaries")
    assert [card["pending"] for card in below.values()] == [False, False, True]
    assert sections(moved(app, kappa=3))["opening"] == dragged["opening"]


def fit_keys():
    return [key for key in CACHE._entries if isinstance(key, tuple) and len(key) == 4]


def test_during_a_drag_no_fit_is_shown_without_the_checks_that_it_should_have(quick_seed):
    app = opened(f"{quick_seed}&methods=lbe-lf&n=200&checks=5&fan=0")
    dragged = cards(app, "opening", kappa=3, moving="kappa")
    assert [key for key, card in dragged.items() if card["pending"]] == ["fit", "eta"]
    assert "6 checked" in cards(app, "opening", checks=6, moving="checks")["seen"]["note"]


@pytest.mark.parametrize(("strategy", "shape"), list(zip(STRATEGIES, [*SHAPES] * 2, strict=False)))
def test_every_strategy_and_shape_opens(strategy, shape):
    app = opened(f"strategy={strategy}&shape={shape}&methods=lbe-lf&n=200&weight=1&mirror=1")
    assert not faults(app)
    assert "weight" in cards(app, "etas")
    assert len(cards(app, "mirror")) == 4


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("rest", ["methods=none&focus=naive", "methods=pwe&present=1&pi=0"])
def test_every_part_opens(tab, rest, small_map):
    app = opened(f"tab={tab}&n=100&{rest}")
    assert not faults(app)
    assert app.get("bidi_component")


def test_the_presenter_view_has_only_the_chosen_controls():
    app = opened("present=1&controls=pi&methods=lbe-lf&n=200&kappa=4")
    assert [control["name"] for control in stage(app)["controls"]] == ["pi"]
    assert not (app.selectbox or app.button_group)


def test_one_failing_method_leaves_the_others(monkeypatch):
    monkeypatch.setattr(METHODS["pusb"].estimator, "fit", lambda *_: 1 / 0)
    app = opened("methods=pusb&methods=lbe-lf&n=200&seed=911")
    assert not faults(app)
    assert cards(app, "boundaries")["pusb"]["warnings"] == ["ZeroDivisionError: division by zero"]
    assert cards(app, "boundaries")["lbe-lf"]["layers"]


def test_a_fits_warnings_stand_on_its_picture():
    app = opened("methods=naive&strategy=uniform&pi=0.95")
    assert "collapsed" in cards(app, "boundaries")["naive"]["warnings"][0]


def test_an_absurd_link_opens_on_the_nearest_settings():
    app = opened("n=-5&class_prior=0&pi=7&kappa=1e99&separation=0&variance=0&methods=lbe-lf,upu")
    assert not faults(app)
    assert cards(app, "opening")["seen"]["note"] == "1 labeled, 99 unlabeled"


def test_a_fault_shows_no_traceback(monkeypatch):
    monkeypatch.setattr("dashboard.views.explore.story_frame", lambda *_: 1 / 0)
    answer = frame_json(opened().session_state["channel"][1].draw, {})
    assert json.loads(answer) == {"error": FAULT}
    monkeypatch.setattr("dashboard.views.explore.show_stage", lambda *_, **__: 1 / 0)
    app = opened()
    assert not app.exception and app.error[0].value == FAULT


def test_a_mirrored_fit_is_named_and_the_offered_checks_turn_it():
    app = opened("strategy=boundary&separation=3&pi=0.95&methods=lbe-lf&fan=0")
    assert "**mirrored**" in said(app)
    (remedy,) = (offer for label, offer in offers(app).items() if "20 random" in label)
    assert remedy["moves"][0] == {"checks": ["1"]} and remedy["moves"][-1] == {"checks": ["20"]}
    moved(app, checks=20)
    assert "reaches **93" in said(app) and "rests on 20 checked points" in said(app)
    assert not any(label.startswith("What would help") for label in offers(app))


def test_the_fan_takes_the_place_of_a_doubtful_line_and_telling_checks_narrow_it():
    def sure():
        return int(cards(app, "opening")["fit"]["value"].removesuffix("% sure"))

    CACHE._entries.clear()  # a lesson has the same scene
    app = opened("strategy=boundary&separation=3&pi=0.95&methods=lbe-lf")
    assert cards(app, "opening", moving="pi")["fit"]["note"] == "One of many plausible fits"
    assert cards(app, "opening", tab="story")["fit"]["pending"]
    assert sure() < 20
    for _ in range(5):
        moved(app, offers(app)["Check the most telling point"]["moves"][0])
    assert len(linked(app).settings.clicks) == 5 and sure() > 50


def test_elsewhere_the_fan_is_shown_on_request():
    app = opened()
    assert cards(app, "opening")["fit"]["title"] == "LBE-LF"
    moved(app, offers(app)["Show what the labels leave open"]["moves"][0])
    assert cards(app, "opening")["fit"]["title"] == "Plausible fits"


def test_the_map_gives_each_scenes_own_distance_from_the_ideal():
    app = opened("tab=map&methods=naive&n=100")
    cells = component(app, "maps")["maps"][0]["cells"]
    scene = make_scene(SceneSettings(n=100, pi=0.95, separation=2))
    gap = scene.ideal_accuracy - fit_scene(scene, "naive").accuracy
    assert cells[1]["text"] == f"{round(100 * gap)}" and all(cell["text"] for cell in cells)


def test_the_shared_link_opens_the_part_that_was_on_screen():
    app = opened("tab=closer&methods=lbe-lf&n=200")
    app.button_group(key="explore_tab").set_value("take").run()
    assert "tab=closer" in app.code[0].value


def test_a_presenter_with_no_controls_has_none_and_the_slice_stays_in_view():
    app = opened("tab=closer&present=1&controls=none&n=200")
    assert not (app.selectbox or app.slider or app.radio or stage(app)["controls"])
    assert opened("tab=closer&n=200&at=6").slider(key="explore_at").value == 4.25


def test_the_replay_says_when_the_network_kept_the_line():
    app = opened("tab=watch&replay=lbe-mlp")
    assert len(component(app, "player")["frames"]) > 1
    assert any("it kept the line" in text.value for text in app.markdown)


def test_a_link_can_pick_the_hosts_method_but_never_load_one(monkeypatch):
    name = "sklearn.naive_bayes:GaussianNB"
    link = f"methods={name}&methods=naive&n=200"
    assert list(cards(opened(link), "boundaries")) == ["naive"]
    monkeypatch.setattr("dashboard.offered_methods.OWN", [resolve_method(name)])
    assert cards(opened(link), "boundaries")[name]["value"].endswith("%")


PAINTED = "shape=painted&strokes=1_2_2_2_-2&strokes=0_-2_2_-2_-2"


def table(n=240):
    X, y = make_shape("gaussians", n, random_state=0)
    rows = {"id": range(n), "**a**": X[:, 0], "b": 50 + X[:, 1], "class": y}
    return pd.DataFrame(rows).to_csv(index=False).encode()


def upload(app, content):
    return app.file_uploader[0].set_value(("t.csv", content, "text/csv")).run()


@pytest.mark.parametrize(
    "shape",
    [
        "shape=uploaded",
        PAINTED,
        *(pytest.param(f"shape={name}", marks=pytest.mark.slow) for name in ("cancer", "digits")),
    ],
)
def test_every_part_works_on_own_and_real_points(shape, small_map, quick_seed):
    drawn = "strategy=drawn&regions=0_0_5_0_5_4"
    app = opened(f"{quick_seed}&{shape}&methods=pwe&n=100&checks=5&{drawn}")
    if app.file_uploader:
        upload(app, table())
    assert ("Ideal rule" in sections(app)["scores"]["html"]) == (shape == PAINTED)
    for tab in TABS:
        assert not faults(app.button_group(key="explore_tab").set_value(tab).run()), tab


def test_uploaded_rows_stay_with_their_visitor_and_a_bad_file_leaves_the_scene(quick_seed):
    app = opened(f"{quick_seed}&shape=uploaded&methods=lbe-lf&n=200&checks=3")
    shared = set(CACHE._entries)
    scene = cards(upload(app, table()), "opening")
    assert scene["truth"]["axes"] == ["x₁: **a**", "x₂: b"]
    assert scene["truth"]["note"] == "80 positive, 80 negative"
    for content, cause in ((b"", "empty"), (table(20), "10 positive and 10 negative")):
        assert cause in upload(app, content).error[0].value
        assert cards(app, "opening") == scene
    frame(moved(app, pi=0.5))
    assert set(CACHE._entries) <= shared
    other = opened(urlsplit(explore_link(linked(app))).query)
    assert cards(other, "opening")["truth"]["axes"] == ["x₁", "x₂"]

    points = weakref.ref(app.session_state["explore_uploaded"][0])
    del app.session_state["explore_uploaded"], app.session_state["channel"]
    del app.session_state["explore_file"]
    gc.collect()
    assert points() is None, "something that all visitors share still holds the rows"


def test_a_preset_keeps_what_was_drawn():
    link = f"{PAINTED}&methods=naive&n=200&regions=0_0_5_0_5_4"
    before = read_query(parse_qs(link)).settings
    after = after_moves(link, "preset=Figure 3: boundary").settings
    assert (after.shape, after.regions, after.strokes) == (
        "gaussians",
        before.regions,
        before.strokes,
    )


@pytest.mark.parametrize(("controls", "offered"), [("pi", []), ("axis", ["axis"])])
def test_a_presenter_is_offered_only_what_its_controls_can_do(controls, offered):
    app = opened(f"pi=0.95&methods=lbe-lf&present=1&controls={controls}")
    names = [name for offer in offers(app).values() for move in offer["moves"] for name in move]
    assert names == [*offered, "fan"] and not stage(app)["clickable"]


def test_a_story_about_another_method_gives_its_figure_on_the_map():
    scene = make_scene(SceneSettings(pi=0.8, separation=7))
    points = round(100 * (scene.ideal_accuracy - fit_scene(scene, "pusb").accuracy))
    app = opened("pi=0.8&separation=7&methods=lbe-lf&methods=pusb&about=pusb")
    assert f"PUSB is **{points} points** below the ideal rule" in said(app)
    assert cards(app, "opening")["fit"]["title"] == "PUSB"


def test_a_grid_past_the_limit_is_refused():
    app = opened("tab=take&methods=naive&n=100&controls=kappa,pi,seed,checks")
    assert "1\\,080 settings" in app.warning[0].value
    assert "Build the page" not in [button.label for button in app.button]


def test_clicks_on_an_upload_stay_out_of_its_link_and_end_with_its_axes(quick_seed):
    app = opened(f"{quick_seed}&shape=uploaded&methods=lbe-lf&n=200&tab=closer")
    upload(app, sample_csv(make_scene(SceneSettings(n=200))).encode())
    menus = {box.label: box for box in app.main.selectbox}
    assert [menus[label].value for label in ("Class column", "Across", "Up")] == ["y", "x1", "x2"]
    view = app.session_state["explore_view"]
    app.session_state["explore_view"] = View.of(view.values() | {"clicks": ((1.25, 0.5),)})
    app.button_group(key="explore_tab").set_value("story").run().run()
    assert "1 checked" in cards(app, "opening")["seen"]["note"] and not linked(app).settings.clicks
    assert "1 checked" in cards(moved(app, kappa=4), "opening")["seen"]["note"], "as after Back"
    next(box for box in app.main.selectbox if box.label == "Across").select("x2").run()
    assert "checked" not in cards(app, "opening")["seen"]["note"]


def test_a_shared_challenge_never_holds_the_teachers_answer():
    app = opened("tab=learn&methods=naive&n=100&answer=0_1_0_-1&revealed=1")
    app.button_group(key="explore_tab").set_value("take").run()
    assert app.code[0].value.endswith("answer=none&spent=none&revealed=0&side=labels")
    assert not read_query({"revealed": ["1"]}).revealed
