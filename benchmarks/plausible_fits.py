"""Whether the plausible fits are honest, how much they settle, and what they cost."""

import argparse
import time
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import pucore
from pucore.experiments.fan import SURE, has_fan
from pucore.experiments.scene import SceneSettings, draw_sample
from pucore.methods.base import quiet_fits

STRATEGIES = ("uniform", "confident", "boundary", "sideways", "subgroup")
SEPARATIONS = (1.0, 2.0, 3.0, 4.0, 5.4, 8.0)
CURVED = ("moons", "circles", "xor")
LABELINGS: Any = ({}, {"kappa": 4.0, "pi": 0.3}, {"kappa": 7.0, "pi": 0.85})
FIRST_SEED = 1000  # the constants were chosen on lower seeds


def scenes(repeats: int) -> Iterator[tuple[str, dict[str, Any]]]:
    for strategy, labeling, _ in product(STRATEGIES, LABELINGS, range(repeats)):
        common = {"strategy": strategy, **labeling}
        for separation in SEPARATIONS:
            yield "gaussians", {**common, "separation": separation}
        for shape in (*CURVED, "sites", "cancer", "digits"):
            yield shape, {**common, "shape": shape}
        for shape in CURVED:
            yield "curved, blurred", {**common, "shape": shape, "separation": 2.0}


def measure(settings: SceneSettings) -> dict[str, Any]:
    """A point is wrong if the ideal rule, or a table's supervised fit, gives it the other class."""
    sample = draw_sample(settings)
    assert sample.best_rule is not None
    X, s, review = sample.X, sample.s, sample.knowledge.review
    start = time.process_time()
    with quiet_fits():
        pucore.LBEClassifier(random_state=0).fit(X, s, review)
    middle = time.process_time()
    fits = pucore.plausible_fits(X, s, review)
    end = time.process_time()
    called, count = (fits.h(X) > 0.5).mean(axis=0), fits.hidden_count
    sure = np.maximum(called, 1 - called) >= SURE
    return {
        "Has a fan": has_fan(settings),
        "Curved": fits.curved,
        "Count covered": count.low <= np.sum(sample.y - s) <= count.high,
        "Sure": sure.mean(),
        "Sure and wrong": np.mean(sure & ((called > 0.5) != (sample.best_rule(X) > 0))),
        "lbe-lf": middle - start,
        "seconds": end - middle,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="seeds for each setting")
    runs = pd.DataFrame(
        {"Data": name, "Checks": checks, "Separation": given.get("separation")}
        | measure(SceneSettings(**given, seed=seed, checks=checks))
        for seed, (name, given) in enumerate(scenes(parser.parse_args().repeats), FIRST_SEED)
        for checks in (0, 15)
    )
    shares = ["Has a fan", "Curved", "Count covered", "Sure", "Sure and wrong"]
    for rows, by in ((runs, "Data"), (runs[runs["Data"] == "gaussians"], "Separation")):
        groups = rows.groupby([by, "Checks"], sort=False)
        table = groups[shares].mean().assign(Worst=groups["Sure and wrong"].max())
        table = table.map("{:.1%}".format).assign(Scenes=groups.size())
        table["lbe-lf fits"] = (groups["seconds"].sum() / groups["lbe-lf"].sum()).round(1)
        print(table.to_string(), end="\n\n")
    print(f"A call takes {runs['seconds'].median():.2f} s at the median.")


if __name__ == "__main__":
    main()
