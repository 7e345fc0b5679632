"""Data whose true classes are known, for experiments, lessons and examples.

Begin with ``shapes``, which generates points in the plane, and ``labeling``, which labels some of
the positives by one of the ``strategies``. ``benchmarks``, ``nhanes``, ``digits`` and
``real_points`` load real data, and ``examples`` makes the example files of the dashboard.
"""
