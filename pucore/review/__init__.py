"""The statistics of a review: a sample of unlabeled rows whose true class someone has checked.

All that happens in a review is an event in its ``history``. ``view`` turns those events into a
read-only ``Review`` of today's rows, from which the other files compute: ``count`` the hidden
positives, ``bias`` the test for bias, ``stopping`` the bound of a screening, and so on.
``sampling`` draws the rows. Nothing here knows of files or tables; those are in ``records``.
"""
