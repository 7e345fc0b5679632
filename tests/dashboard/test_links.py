from urllib.parse import parse_qs, urlsplit

from hypothesis import given
from hypothesis import strategies as st

from dashboard.links import MAX_CORNERS, RANGES, View, explore_link, read_query, tidy_region
from pucore.experiments.scene import SceneSettings, draw_sample

# Never edit this link or what it means: people have saved ones like it.
VERSION_1 = (
    "/?v=1&shape=moons&strategy=drawn&kappa=7.5&pi=0.35&n=600&variance=1.7&separation=4.8"
    "&class_prior=0.4&seed=123456&replace=1&negatives=0.1&regions=0_-2_3.5_-2_2_1.25"
    "&methods=nnpu&methods=lbe-lf&published=1&estimate_prior=1&weight=1&mirror=1&tab=closer"
    "&focus=pwe&along=x2&at=-1.5&replay=lbe-lf-paper&present=1&controls=pi&controls=seed"
)


def read(link):
    return read_query(parse_qs(urlsplit(link).query, keep_blank_values=True))


def test_a_version_1_link_keeps_its_meaning():
    region = ((0, -2), (3.5, -2), (2, 1.25))
    settings = SceneSettings(
        "moons", "drawn", 7.5, 0.35, 600, 1.7, 4.8, 0.4, 123456, True, 0.1, (region,)
    )
    assert read(VERSION_1) == View(
        settings,
        methods=("nnpu", "lbe-lf"),
        published=True,
        estimate_prior=True,
        weight=True,
        mirror=True,
        tab="closer",
        focus="pwe",
        along="x2",
        at=-1.5,
        replay="lbe-lf-paper",
        present=True,
        controls=("pi", "seed"),
    )
    assert read(VERSION_1).fitted_methods == ("nnpu", "lbe-lf-paper")


def test_a_version_1_link_keeps_its_sample():
    sample = draw_sample(read(VERSION_1).settings)
    assert (sample.X[0].round(4).tolist(), sample.s.sum()) == ([-0.8575, -0.6401], 84)


def test_a_painting_and_an_answer_keep_their_meaning():
    view = read("/?v=1&shape=painted&strokes=1_2_2_2_-2&strokes=0_-2_0&answer=0_1_0_-1&spent=2_0")
    assert view.settings.strokes == ((1, ((2, 2), (2, -2))), (0, ((-2, 0),)))
    assert (view.answer, view.spent) == ((((0, 1), (0, -1)),), ((2, 0),))
    assert read("/?methods=sar-em").methods == ("pwe",)


def test_a_link_spells_out_even_the_defaults():
    assert set(parse_qs(urlsplit(explore_link(View())).query)) == {"v", *View().values()}


def test_absurd_values_are_clamped():
    settings = read("?kappa=1e308&pi=1&n=999999999999&variance=-3&seed=-inf").settings
    assert settings == SceneSettings(kappa=30, pi=0.95, n=5000, variance=0.1, seed=0)


def test_malformed_values_fall_back_one_by_one():
    link = "?kappa=nan&pi=&n=many&shape=<b>&methods=magic&regions=1_2_3&tab=..&published=2&seed=4"
    assert read(link) == View(SceneSettings(seed=4))


def test_an_empty_choice_survives_the_link():
    view = View(methods=(), controls=())
    assert read(explore_link(view)) == view


def test_a_long_loop_is_thinned_and_a_click_is_dropped():
    assert 3 <= len(tidy_region([(i / 100, i % 7) for i in range(999)])) <= MAX_CORNERS
    assert tidy_region([(1, 1)] * 9) == ()


WORDS = (
    st.text(max_size=8)
    | st.floats().map(str)
    | st.sampled_from(["1", "none", "0_0_1_0_1_1", "1_2_3"])
)


@given(st.fixed_dictionaries({name: st.lists(WORDS, max_size=2) for name in View().values()}))
def test_any_query_gives_a_view_in_range_whose_link_gives_it_back(query):
    view = read_query(query)
    assert all(low <= view.values()[name] <= high for name, (low, high, _) in RANGES.items())
    assert read(explore_link(view)) == view
