"""A scene's data as CSV, and a Python script that gives the same numbers as the page."""

import json
from collections.abc import Sequence

from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.experiments.scene import (
    TEST_ROWS,
    TEST_SEED_OFFSET,
    Scene,
    SceneSettings,
    draw_sample,
    with_prior_known,
)
from pucore.methods.lookup import find_method


def sample_csv(sample: Scene) -> str:
    """The training rows with their labels s, true classes y and true η, at full precision."""
    columns = (*sample.X.T, sample.labeling.s, sample.y, sample.labeling.eta)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return "x1,x2,s,y,eta\n" + "".join(",".join(map(repr, row)) + "\n" for row in rows)


def scene_code(
    settings: SceneSettings, names: Sequence[str], *, true_prior: bool = True, file: str = ""
) -> str:
    """A script that prints each method's accuracy. ``file`` is where an uploaded table lies."""
    seed, methods = settings.seed, {name: find_method(name) for name in names}
    plain = settings.shape in SHAPES and settings.world == "drawn"
    lines = ["import pucore", *(_shape_code(settings) if plain else _sample_code(settings, file))]
    sample = with_prior_known(draw_sample(settings), true_prior)
    if (review := sample.knowledge.review) is not None:
        lines += _review_code(settings, [c.row for c in review.checks if c.design is None])

    lines += ["", "# Each method, what it is told, and what else it is fitted to.", "methods = ["]
    for name, method in methods.items():
        given, extras, _ = sample.knowledge.arguments_for(method, sample.s)
        given = {key: value for key, value in given.items() if value is not None}
        more = ", ".join(f'"{key}": {key}' for key, value in extras.items() if value is not None)
        lines.append(f"    ({json.dumps(name)}, {json.dumps(given)}, {{{more}}}),")
    lines += [
        "]",
        "for name, told, more in methods:",
        f"    model = pucore.make_method(name, random_state={seed}, **told).fit(X, s, **more)",
        '    print(name, f"{(model.predict(X_test) == y_test).mean():.1%}")',
    ]
    return "\n".join(lines)


def _shape_code(settings: SceneSettings) -> list[str]:
    """A built-in shape, drawn and labeled step by step."""
    seed, world = settings.seed, f'shape="{settings.shape}", variance={settings.variance}'
    if settings.separation != PAPER_SEPARATION:
        world += f", separation={settings.separation}"
    bias = f'"{settings.strategy}", kappa={settings.kappa}, pi={settings.pi}, random_state={seed}'
    lines = [
        "",
        f"data = dict({world}, class_prior={settings.class_prior})",
        f"X, y = pucore.make_shape(n={settings.n}, random_state={seed}, **data)",
        f"X_test, y_test = pucore.make_shape(n={TEST_ROWS}, "
        f"random_state={seed + TEST_SEED_OFFSET}, **data)",
    ]
    bias += "".join(f", {name}=True" for name in ("replace", "nested") if getattr(settings, name))
    if settings.strategy == "drawn":
        lines.append(f"regions = {list(settings.regions)}")
        bias += ", regions=regions"
    lines.append(f"s = pucore.label_positives(X, y, {bias}).s")
    if settings.negatives:
        known = f"{settings.negatives}, kappa={settings.kappa}, random_state={seed}"
        lines.append(f"negatives = pucore.label_negatives(X, y, {known})")
    return lines


def _sample_code(settings: SceneSettings, file: str) -> list[str]:
    """Any scene, drawn from its settings."""
    given = {
        name: repr(value)
        for name, value in vars(settings.without_knowledge()).items()
        if value != getattr(SceneSettings, name)
    }
    lines = ["from pucore.experiments.scene import SceneSettings, draw_sample", ""]
    if settings.uploaded is not None:
        how = ", ".join(f"{name}={value!r}" for name, value in settings.uploaded.arguments.items())
        lines.insert(1, "from pucore.experiments.uploaded import table_points")
        lines.append(f"points = table_points(pucore.read_table({file!r}), {how})")
        given["uploaded"] = "points"
    lines += [
        f"settings = SceneSettings({', '.join(f'{name}={text}' for name, text in given.items())})",
        "sample = draw_sample(settings)",
        "X, y, s, X_test, y_test = sample.X, sample.y, sample.s, sample.X_test, sample.y_test",
    ]
    if settings.negatives:
        lines.append("negatives = sample.knowledge.negatives")
    return lines


def _review_code(settings: SceneSettings, chosen: list[int]) -> list[str]:
    known = ", negatives=negatives" if settings.negatives else ""
    lines = [
        f"drawn = pucore.draw_review(X, s, {settings.checks or 1}, {settings.seed}{known})",
        f"review = drawn.{'answered(y[drawn.rows])' if settings.checks else 'earlier'}",
    ]
    if chosen:
        lines += [f"clicked = {chosen}", "review = review.with_chosen(clicked, y[clicked])"]
    return lines
