"""The recorded iterations of an LBE fit, each scored as if the fit had stopped there."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint
from pucore.experiments.scene import Scene, SceneFit
from pucore.metrics.supervised import eta_error


@dataclass(frozen=True, eq=False)
class ScoredIteration:
    """The fit so far, and each training row's chance of being positive if it is unlabeled."""

    fit: SceneFit
    hidden: Array


def scored_iterations(scene: Scene, fit: SceneFit) -> list[ScoredIteration]:
    """Every recorded iteration, from the start. Accuracy is the only metric kept."""
    parts = scene.plane.points, scene.X, scene.X_test
    cuts = np.cumsum([len(part) for part in parts[:-1]])
    iterations = []
    for stage in fit.model.staged_predict(np.vstack(parts)):
        checkpoint()
        (h_grid, h, h_test), (eta_grid, eta, _), (_, hidden, _) = (np.split(v, cuts) for v in stage)
        so_far = SceneFit(
            fit.name,
            fit.title,
            metrics={"accuracy": float(np.mean((h_test > 0.5) == scene.y_test))},
            class_prior=float(h.mean()),
            eta_error=eta_error(scene.y, scene.labeling.eta, eta),
            score=scene.plane.grid(logit(np.clip(h_grid, 1e-15, 1 - 1e-15))),
            eta=scene.plane.grid(eta_grid.copy()),
        )
        iterations.append(ScoredIteration(so_far, hidden.copy()))
    return iterations
