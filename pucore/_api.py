"""The names that ``pucore`` offers. The modules behind them may change."""

from pucore._core.errors import InputError
from pucore.comparison.run import compare
from pucore.comparison.saved_model import load_model
from pucore.data.labeling import label_negatives, label_positives
from pucore.data.shapes import make_gaussians, make_shape
from pucore.methods.bagging import BaggingPUClassifier
from pucore.methods.base import FitWarning
from pucore.methods.clusters import ClusterClassifier
from pucore.methods.dist_pu import DistPUClassifier
from pucore.methods.elkan_noto import ElkanNotoClassifier
from pucore.methods.forest import ForestClassifier
from pucore.methods.lbe import (
    LBEClassifier,
    LBENetworkClassifier,
    PaperLBEClassifier,
    PaperLBENetworkClassifier,
    ReviewedLBEClassifier,
)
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
from pucore.priors import estimate_prior
from pucore.review.sampling import draw_review
from pucore.review.scores import review_scorer
from pucore.screening.ask_and_tell import Screening
from pucore.tables.reading import read_table

__all__ = [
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
    "Screening",
    "SelfPUClassifier",
    "UPUClassifier",
    "UPUeClassifier",
    "VPUClassifier",
    "compare",
    "draw_review",
    "estimate_prior",
    "label_negatives",
    "label_positives",
    "load_model",
    "make_gaussians",
    "make_method",
    "make_shape",
    "pu_scorer",
    "read_table",
    "review_scorer",
]
