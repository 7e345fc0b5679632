"""People's work on a review, kept apart from its statistics: review files and sheets.

Begin at ``table_review``, which opens a review on a user's table for the page, the commands and the
library alike. ``review_file`` stores the events in SQLite, ``sheets`` takes questions out to a
spreadsheet and verdicts back, and ``table_changes`` follows the rows when the table is changed.
Only ``old_formats`` knows what earlier versions wrote.
"""
