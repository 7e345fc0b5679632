"""The 13-layer network that nnPU, Dist-PU and PUe train on CIFAR-10. It loads torch."""

import numpy as np
from torch import nn

from pucore.methods.training.networks import seeded_layers

# Each convolution's channels, kernel and stride. Three dense layers follow.
_CONVOLUTIONS = (
    *((96, 3, 1), (96, 3, 1), (96, 3, 2)),
    *((192, 3, 1), (192, 3, 1), (192, 3, 2)),
    *((192, 3, 1), (192, 1, 1), (10, 1, 1)),
)


def all_convolutional(rng: np.random.Generator) -> nn.Sequential:
    """Build the network, whose input is a flat row of 3 × 32 × 32 pixels."""
    layers, inputs = [nn.Unflatten(1, (3, 32, 32))], 3
    with seeded_layers(rng):
        for channels, kernel, stride in _CONVOLUTIONS:
            layers += [nn.Conv2d(inputs, channels, kernel, stride, kernel // 2)]
            layers += [nn.BatchNorm2d(channels), nn.ReLU()]
            inputs = channels
        layers += [nn.Flatten(), nn.Linear(inputs * 8 * 8, 1000), nn.ReLU()]
        return nn.Sequential(*layers, nn.Linear(1000, 1000), nn.ReLU(), nn.Linear(1000, 1))
