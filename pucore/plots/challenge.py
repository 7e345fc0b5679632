"""A scene as a challenge: all that a browser needs to let a student classify it, and to score."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pucore.experiments.scene import REACH, SHOWN_ROWS, Scene, SceneFit
from pucore.plots import plane, style


def challenge(scene: Scene, fits: Sequence[SceneFit], best: str, budget: int) -> dict[str, Any]:
    """``best`` names the best rule, and ``budget`` is the number of checks that may be spent.

    A shown point is x₁, x₂, its class, and 1 if it is labeled or 2 if it is otherwise known. A
    test point is x₁, x₂ and its class.
    """
    status = np.where(scene.s == 1, 1, 2 * (scene.checked | scene.known_negatives))
    views = {view: plane.points_layer(scene, view) for view in ("seen", "both")}
    rivals = [
        [fit.title + ", told the prior" * fit.told_prior, fit.accuracy]
        for fit in fits
        if not fit.error
    ]
    return {
        "halfWidth": scene.plane.half_width,
        "axes": scene.plane.axes,
        "reach": REACH * scene.plane.half_width,
        "views": {view: {"image": image, "legend": key} for view, (image, key) in views.items()},
        "points": np.column_stack([scene.X.round(2), scene.y, status])[:SHOWN_ROWS].tolist(),
        "test": np.column_stack([scene.X_test.round(3), scene.y_test]).tolist(),
        "rivals": rivals,
        "best": [best.capitalize(), scene.ideal_accuracy],
        "budget": budget,
        "colors": [style.NEGATIVE, style.POSITIVE],
        "marks": [plane.marker_key(marker) for marker in (plane.CLEARED, plane.FOUND)],
    }
