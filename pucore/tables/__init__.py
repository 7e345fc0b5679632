"""A user's table, on its way from a file to a matrix of numbers and back.

In order: ``reading`` turns a file into a ``Table``, ``label_values`` finds the values of its label
column, ``roles`` decides what each other column is, ``encoding`` makes the matrix, and ``export``
writes the rows back with their scores. ``joining`` and ``added_rows`` add a second file of known
positives, and ``matching`` finds a row again in a table that has changed.
"""
