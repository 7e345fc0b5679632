"""Compares PU methods on a user's table, advises one, and ranks the hidden positives.

``run.compare`` is the way in, and ``result.Comparison`` what it returns. On the way it runs the
``cross_validation``, takes the ``review_results`` and the ``diagnosis`` of the labels, and gives
its ``advice``. ``model`` and ``saved_model`` apply a fitted method to other files.
"""
