"""Scores of a model's predictions, and tests of whether a difference is more than chance.

``supervised`` has the scores that need the true classes, and ``pu`` those that need only the
labels. ``significance`` compares two methods, ``differences`` compares two sets of rows, and
``estimate`` holds a figure with its uncertainty.
"""
