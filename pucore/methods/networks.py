"""Building and running torch modules. Import this only inside a fit: it loads torch."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.optim.adam import adam

from pucore.arrays import Array, Matrix, draw_seed
from pucore.errors import InputError

_GLOBAL_GENERATOR = threading.RLock()
_BLOCK_CELLS = 4_000_000  # the most cells that prediction makes dense at once


def make_mlp(
    columns: int,
    hidden: Sequence[int],
    rng: np.random.Generator,
    activation: Callable[[], nn.Module] = nn.Tanh,
    *,
    batch_norm: bool = False,
) -> nn.Sequential:
    """A network with one output. Its weights come from ``rng``, not torch's global generator."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([columns, *hidden, 1]):
        if layers:
            layers += [nn.BatchNorm1d(inputs), activation()] if batch_norm else [activation()]
        layer = nn.Linear(inputs, outputs, device="meta")
        bound = inputs**-0.5
        layer.weight = nn.Parameter(to_tensor(rng.uniform(-bound, bound, (outputs, inputs))))
        layer.bias = nn.Parameter(to_tensor(rng.uniform(-bound, bound, outputs)))
        layers.append(layer)
    return nn.Sequential(*layers)


def copy_module(module: object, sample: Matrix, name: str) -> nn.Module:
    """Copy a user's module, which a fit must not change, and check it on a few rows."""
    wanted = f"{name} must be a torch.nn.Module that maps (rows, {sample.shape[1]}) to one score"
    if not isinstance(module, nn.Module):
        raise InputError(f"{wanted} a row; got {type(module).__name__}.")
    network = copy.deepcopy(module).float().cpu()
    for weight in network.parameters():
        weight.data = weight.data.contiguous()  # fused Adam needs the layout of the gradients
    try:
        scores = predict_scores(network, sample[:2])
    except RuntimeError as error:
        raise InputError(f"{wanted} a row, but it failed: {error}") from error
    if len(scores) != sample[:2].shape[0]:
        raise InputError(f"{wanted} a row, but it gave {len(scores)} scores for two rows.")
    return network


def find_device(name: str) -> torch.device:
    """The device of that name, if this machine has it."""
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError, TypeError) as error:
        raise InputError(f"device {name!r} is not available here. Use 'cpu'.") from error


@contextmanager
def seeded_layers(rng: np.random.Generator, needed: bool = True) -> Iterator[None]:
    """Make layers such as dropout repeatable, and restore torch's global generator afterwards.

    Those layers can only draw from the global generator, so such fits take turns. Our own
    networks have none and pass ``needed=False``.
    """
    if not needed:
        yield
        return
    with _GLOBAL_GENERATOR, torch.random.fork_rng():
        torch.manual_seed(draw_seed(rng))
        yield


def to_tensor(values: Matrix, device: torch.device | None = None) -> torch.Tensor:
    """Single-precision and dense: pass a sparse matrix one batch at a time."""
    dense = values.toarray() if sparse.issparse(values) else values
    return torch.from_numpy(np.array(dense, dtype=np.float32, order="C")).to(device)


def predict_scores(network: nn.Module, Z: Matrix) -> Array:
    """A network's score for each row, computed in blocks.

    Double precision keeps a row's score independent of the rows that are passed with it.
    """
    exact = copy.deepcopy(network).cpu().double().eval()
    rows = max(1, min(8192, _BLOCK_CELLS // Z.shape[1]))
    blocks = (Z[start : start + rows] for start in range(0, Z.shape[0], rows))
    with torch.no_grad():
        scores = [exact(to_tensor(block).double()).reshape(-1) for block in blocks]
    return torch.cat(scores).numpy()


class Trainee:
    """A network and its Adam optimiser, trained from derivatives that NumPy computes."""

    def __init__(self, network: nn.Module, weight_decay: float, device: torch.device) -> None:
        self.network, self.device = network.to(device).train(), device
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        if not self.weights:
            raise InputError("The module has no weights to train. Unfreeze at least one layer.")
        self._decay = weight_decay
        self._means = [torch.zeros_like(weight) for weight in self.weights]
        self._squares = [torch.zeros_like(weight) for weight in self.weights]
        self._steps = [torch.zeros((), device=device) for _ in self.weights]

    def forward(self, rows: Matrix) -> torch.Tensor:
        return self.network(to_tensor(rows, self.device)).reshape(-1)

    def step(self, scores: torch.Tensor, slope: Array, rate: float) -> None:
        """Move against ``slope``, the objective's derivative in each of ``scores``."""
        gradients = torch.autograd.grad(
            scores @ to_tensor(slope, self.device), self.weights, materialize_grads=True
        )
        # The function, not the class: building that imports torch's compiler, which takes seconds.
        with torch.no_grad():
            adam(
                list(self.weights),
                [gradient.contiguous() for gradient in gradients],
                self._means,
                self._squares,
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )


def to_array(values: torch.Tensor) -> Array:
    return values.detach().cpu().numpy().astype(np.float64)


def finished(network: nn.Module) -> nn.Module:
    """A trained network, ready to keep: on the CPU, and checked."""
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise InputError("Training diverged. Lower learning_rate, or set standardize=True.")
    return network.cpu().eval()
