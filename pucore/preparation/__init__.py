"""Makes a user's table ready for the methods: its labels, its features and what to warn of.

``problem.prepare`` turns a table and the user's ``settings`` into a ``Problem``, or refuses them.
Comparing, reviewing and screening all begin with that. ``known_positives`` first labels a table
from a second file, and ``samples`` turns a problem's rows into the sample of a trial.
"""
