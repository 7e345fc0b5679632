"""Finds rows again in another copy of a table, which may be sorted, corrected or saved anew.

``cell_equality`` says which cells are the same after a spreadsheet has reformatted them, and
``row_matcher`` uses that to pair the rows. Reviews and files of known positives both rely on it.
"""
