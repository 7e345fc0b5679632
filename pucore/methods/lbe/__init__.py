"""Labeling bias estimation (LBE), which learns the classifier h and the propensity η together.

Begin with ``likelihood``, and then ``paper``, the published algorithm. Our default, ``linear``,
minimises an ``objective`` from several starts (``search``), and then decides which factor is h
(``orientation``, ``gap``). ``network`` has the two forms with networks, and ``reviewed`` the form
with trees and a review. ``bias`` tests for labeling bias, and ``effects`` gives intervals.
``plausible`` draws all the fits that the labels allow.
"""
