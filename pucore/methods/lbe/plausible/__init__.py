"""All the fits that the labels allow: a sample from the posterior of LBE's coefficients.

Begin with ``fits``. It chooses ``features``, and has the ``sampler`` draw from the ``posterior``.
"""
