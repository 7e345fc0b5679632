"""Audits a user's table: how good its score really is, and whose positives go without a label.

``question`` reads the score, the groups and the weights, ``result`` holds the figures, and ``run``
is ``pucore.audit``. The statistics are in ``review/audit``.
"""
