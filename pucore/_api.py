"""The names that ``pucore`` offers. The modules behind them may change."""

from pucore._core.errors import InputError
from pucore.auditing.run import audit
from pucore.comparison.run import compare
from pucore.comparison.saved_model import load_model
from pucore.data.examples import EXAMPLES
from pucore.data.labeling import label_negatives, label_positives
from pucore.data.shapes import make_gaussians, make_shape
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.experiments.sweep.plan import Sweep
from pucore.experiments.sweep.results import read_results
from pucore.experiments.sweep.runner import run_sweep
from pucore.methods.bagging import BaggingPUClassifier
from pucore.methods.base import FitWarning
from pucore.methods.clusters import ClusterClassifier
from pucore.methods.dist_pu import DistPUClassifier
from pucore.methods.elkan_noto import ElkanNotoClassifier
from pucore.methods.forest import ForestClassifier
from pucore.methods.lbe.bias import check_labeling_bias
from pucore.methods.lbe.effects import bootstrap_effects
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.network import LBENetworkClassifier, PaperLBENetworkClassifier
from pucore.methods.lbe.paper import PaperLBEClassifier
from pucore.methods.lbe.plausible.fits import plausible_fits
from pucore.methods.lbe.reviewed import ReviewedLBEClassifier
from pucore.methods.ldce import LDCEClassifier
from pucore.methods.lookup import make_method
from pucore.methods.naive import NaiveClassifier
from pucore.methods.nnpu import NNPUClassifier
from pucore.methods.ntc import NTCClassifier
from pucore.methods.pglin import PGlinClassifier
from pucore.methods.pubn import PUbNClassifier, PUbNeClassifier
from pucore.methods.pue import NNPUeClassifier, UPUeClassifier
from pucore.methods.pusb import PUSBClassifier
from pucore.methods.pwe import PWEClassifier
from pucore.methods.registry import METHODS
from pucore.methods.self_pu import SelfPUClassifier
from pucore.methods.upu import UPUClassifier
from pucore.methods.vpu import VPUClassifier
from pucore.metrics.pu import pu_scorer
from pucore.plots.two_columns import plot_methods
from pucore.priors import estimate_prior
from pucore.reports.sweep import summary_table
from pucore.review.sampling import draw_review
from pucore.review.scores import review_scorer
from pucore.screening.ask_and_tell import Screening
from pucore.tables.reading import read_table

__all__ = [
    "EXAMPLES",
    "METHODS",
    "BaggingPUClassifier",
    "ClusterClassifier",
    "DistPUClassifier",
    "ElkanNotoClassifier",
    "FitWarning",
    "ForestClassifier",
    "InputError",
    "LBEClassifier",
    "LBENetworkClassifier",
    "LDCEClassifier",
    "NNPUClassifier",
    "NNPUeClassifier",
    "NTCClassifier",
    "NaiveClassifier",
    "PGlinClassifier",
    "PUSBClassifier",
    "PUbNClassifier",
    "PUbNeClassifier",
    "PWEClassifier",
    "PaperLBEClassifier",
    "PaperLBENetworkClassifier",
    "ReviewedLBEClassifier",
    "SceneSettings",
    "Screening",
    "SelfPUClassifier",
    "Sweep",
    "UPUClassifier",
    "UPUeClassifier",
    "VPUClassifier",
    "audit",
    "bootstrap_effects",
    "check_labeling_bias",
    "compare",
    "draw_review",
    "estimate_prior",
    "fit_scene",
    "label_negatives",
    "label_positives",
    "load_model",
    "make_gaussians",
    "make_method",
    "make_scene",
    "make_shape",
    "plausible_fits",
    "plot_methods",
    "pu_scorer",
    "read_results",
    "read_table",
    "review_scorer",
    "run_sweep",
    "summary_table",
]
