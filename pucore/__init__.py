"""Positive-unlabeled learning under labeling bias.

The names listed here are the public interface; the modules behind them may change.
"""

from pucore.data.labeling import label_negatives, label_positives
from pucore.data.shapes import make_gaussians, make_shape
from pucore.errors import InputError
from pucore.methods.naive import NaiveClassifier
from pucore.methods.registry import METHODS, make_method

__all__ = [
    "METHODS",
    "InputError",
    "NaiveClassifier",
    "label_negatives",
    "label_positives",
    "make_gaussians",
    "make_method",
    "make_shape",
]
