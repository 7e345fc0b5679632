"""Gradient descent for the methods that can be either a linear model or a network.

Begin with ``classifier``, their base class, and ``risk``, the objective of uPU and its descendants.
``descent`` trains a linear model in NumPy, and ``networks`` trains a network in torch.
"""
