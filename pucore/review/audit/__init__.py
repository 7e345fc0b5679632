"""How good a score really is, and whose positives go without a label, by a review's checks.

A small model of the checks (``imputation``) fills in the unchecked rows' classes many times. Each
completed table gives its ``figures``, and their spread gives the ``estimates``. ``forecast`` says
what checks would show, and ``reversals`` what it would take for the labels to mislead.
"""
