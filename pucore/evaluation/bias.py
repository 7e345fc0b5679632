"""The test for labeling bias."""

from pucore.methods.lbe.bias import BiasCheck, check_labeling_bias

__all__ = ["BiasCheck", "check_labeling_bias"]
