"""Explore's scenes."""

from pucore.experiments.scene import Scene, make_scene, mirror
from pucore.experiments.scene import SceneFit as Fit
from pucore.experiments.scene import SceneSettings as Settings
from pucore.experiments.scene import fit_scene as fit_method

__all__ = ["Fit", "Scene", "Settings", "fit_method", "make_scene", "mirror"]
