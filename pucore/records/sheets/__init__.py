"""Review sheets: the CSV files that reviewers fill in.

``writing`` makes a sheet. ``importing`` takes one back in three steps: ``reading`` parses it,
``row_matching`` finds each line's row, and ``reviewers`` decides whose its answers are.
"""
