"""The figures that are saved for a paper, as Plotly lays them out."""

from itertools import combinations

from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.plots import plane
from pucore.plots.panels import side_by_side

PARTS = ".legend .traces text, .colorbar, .annotation, .xtick, [class^=g-x], [class^=g-y], .ytick"
BOXES = """(parts) => parts.map((part) => [part.textContent, part.getBoundingClientRect().toJSON()])
    .filter(([text]) => text)"""


def test_no_words_are_covered_or_cut_for_one_to_eight_panels(browser):
    scene = make_scene(SceneSettings(n=100, checks=5))
    fit = fit_scene(scene, "pwe")
    panels = [plane.boundary_panel(scene, fit), plane.eta_panel(scene, fit)] * 4
    with browser.new_page() as page:
        page.set_content(side_by_side([]).to_html(div_id="figure"))
        for count, columns in [(2, 1), *((count, 4) for count in range(1, 9))]:
            figure = side_by_side(panels[:count], columns).to_json()
            page.evaluate(
                "json => Plotly.newPlot('figure', JSON.parse(json)).then(() => 0)", figure
            )
            sheet = page.locator(".main-svg").first.bounding_box()
            parts = page.locator(PARTS).evaluate_all(BOXES)
            assert {"x₁", "x₂", "Learned boundary"} <= {text for text, _ in parts}
            for start, end, size in (("x", "right", "width"), ("y", "bottom", "height")):
                limit = sheet[start] + sheet[size]
                assert all(sheet[start] <= box[start] and box[end] <= limit for _, box in parts)
            for (one, a), (other, b) in combinations(parts, 2):
                across = min(a["right"], b["right"]) - max(a["x"], b["x"])
                up = min(a["bottom"], b["bottom"]) - max(a["y"], b["y"])
                assert min(across, up) < 1, (count, one, other)
