"""What can be taken away from a scene: its data, and the code that gives the same numbers."""

from collections.abc import Sequence

from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.scene import TEST_ROWS, TEST_SEED_OFFSET, Scene, SceneSettings
from pucore.methods.registry import METHODS


def sample_csv(sample: Scene) -> str:
    """The training rows with their labels s, true classes y and true η, at full precision."""
    columns = (*sample.X.T, sample.labeling.s, sample.y, sample.labeling.eta)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return "x1,x2,s,y,eta\n" + "".join(",".join(map(repr, row)) + "\n" for row in rows)


def scene_code(settings: SceneSettings, names: Sequence[str], *, true_prior: bool = True) -> str:
    """A script that prints each method's accuracy, using only pucore's public names."""
    seed = settings.seed
    world = f'shape="{settings.shape}", variance={settings.variance}'
    if settings.separation != PAPER_SEPARATION:
        world += f", separation={settings.separation}"
    bias = f'"{settings.strategy}", kappa={settings.kappa}, pi={settings.pi}, random_state={seed}'
    lines = [
        "import pucore",
        "",
        f"data = dict({world}, class_prior={settings.class_prior})",
        f"X, y = pucore.make_shape(n={settings.n}, random_state={seed}, **data)",
        f"X_test, y_test = pucore.make_shape(n={TEST_ROWS}, "
        f"random_state={seed + TEST_SEED_OFFSET}, **data)",
    ]
    if settings.replace:
        bias += ", replace=True"
    if settings.strategy == "drawn":
        lines.append(f"regions = {list(settings.regions)}")
        bias += ", regions=regions"
    lines.append(f"s = pucore.label_positives(X, y, {bias}).s")

    loop, prior, extras = [], "", ""
    if true_prior:
        loop.append(f"prior = {settings.class_prior} if pucore.METHODS[name].needs_prior else None")
        prior = "class_prior=prior, "
    if settings.negatives > 0 and any(METHODS[name].takes_negatives for name in names):
        known = f"{settings.negatives}, kappa={settings.kappa}, random_state={seed}"
        lines.append(f"known = pucore.label_negatives(X, y, {known})")
        loop.append('extras = {"negatives": known} if pucore.METHODS[name].takes_negatives else {}')
        extras = ", **extras"
    loop += [
        f"model = pucore.make_method(name, {prior}random_state={seed}).fit(X, s{extras})",
        'print(name, f"{model.score(X_test, y_test):.1%}")',
    ]
    listed = ", ".join(f'"{name}"' for name in names)
    return "\n".join([*lines, "", f"for name in [{listed}]:", *(f"    {line}" for line in loop)])
