"""A review: a random sample of unlabeled rows whose true class someone has checked.

Everything here follows from the verdicts and the way that the rows were drawn, with no model of
the classes.
"""
