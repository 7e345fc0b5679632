"""Labeling bias estimation (LBE): the classifier h and the labeling bias η, learned together."""

from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.network import LBENetworkClassifier, PaperLBENetworkClassifier
from pucore.methods.lbe.paper import PaperLBEClassifier
from pucore.methods.lbe.reviewed import ReviewedLBEClassifier

__all__ = [
    "LBEClassifier",
    "LBENetworkClassifier",
    "PaperLBEClassifier",
    "PaperLBENetworkClassifier",
    "ReviewedLBEClassifier",
]
