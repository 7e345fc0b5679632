"""Helpers that every other folder may use, and that know nothing of any one PU method.

``arrays`` and ``errors`` hold the common types and the checks of input, and ``wording`` the helpers
for messages. ``logistic``, ``trees``, ``scaling`` and ``folds`` are the building blocks of the
estimators. ``tracing`` records a fitted model's arithmetic so that it can be saved, ``files``
writes files safely, and ``interrupt`` lets a page cancel a fit.
"""
