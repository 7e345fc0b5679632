"""Experiments on data whose true classes are known: hide labels, fit a method, and score it.

Begin with ``trial.py``, which fits and scores one method on one ``Sample`` (``sample.py``). The
comparison of a user's table uses it too. ``scene.py`` runs trials on points in the plane, for
Explore and the lessons, and ``sweep`` runs them over a grid of settings.
"""
