"""Other truths that would have given a scene exactly the same labels.

The labels show only g = h·η. Any h between g and 1 gives them the same chances, with η = g / h.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from pucore._core.arrays import Array
from pucore._core.errors import check_choice
from pucore.experiments.scene import Scene

WORLDS = ("drawn", "mirror", "complete")


def chances(scene: Scene, world: str, points: Array) -> tuple[Array, Array]:
    """A world's h, and the chance of a label that all worlds share.

    In the "mirror" h and η trade places. In the "complete" world every positive has a label.
    """
    h, eta = scene.true_posterior(points), scene.labeling.eta_at(points)
    return (h, eta, h * eta)[WORLDS.index(check_choice("world", world, WORLDS))], h * eta


def in_world(scene: Scene, world: str) -> Scene:
    """The scene's points and labels, with the classes drawn again to suit ``world``."""
    if world == "drawn":
        return scene
    rng = np.random.default_rng(scene.settings.seed)
    h, g = chances(scene, world, scene.X)
    hidden = rng.random(len(h)) * (1 - g) < h - g
    h_test, h_grid = (chances(scene, world, at)[0] for at in (scene.X_test, scene.plane.points))
    return replace(
        scene,
        y=np.maximum(scene.s, hidden),
        y_test=1 * (rng.random(len(h_test)) < h_test),
        ideal=scene.plane.grid(logit(np.clip(h_grid, 1e-9, 1 - 1e-9))),
    )
