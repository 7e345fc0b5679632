"""The PU estimators, and the registry that names and describes them.

Begin with ``base``, which does all that the estimators share, and then ``naive``, the simplest of
them. Each other method has a file, except LBE, which has the folder ``lbe``. ``training`` holds the
gradient descent that several methods use. ``registry`` lists every method, and ``lookup`` builds
one from its name, which may also name a user's own class.
"""
