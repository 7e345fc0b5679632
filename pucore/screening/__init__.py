"""Screening: finding the hidden positives with few checks, and knowing when to stop.

``driver`` chooses the next rows and decides when the target is reached, for arrays and tables
alike, with the ranking from ``model`` and the bound from ``review.stopping``. ``ask_and_tell`` is
its interface for Python, and ``table`` adds what a saved review of a table needs.
"""
