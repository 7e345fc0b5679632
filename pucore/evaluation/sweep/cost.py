"""A rough guess of a sweep's running time, good to a factor of a few."""

from pucore.data.benchmarks import BENCHMARKS
from pucore.evaluation.sweep.plan import Sweep, parse_method
from pucore.methods.registry import METHODS

_LINEAR_SECONDS, _NETWORK_SECONDS = 0.03, 1.0  # for a fit to 1,000 rows of two columns


def rough_seconds(sweep: Sweep) -> float:
    """The time on one core. A table of the user's own is taken to be as large as a shape."""
    methods = (METHODS.get(parse_method(text)[0]) for text in sweep.methods)
    one_each = sum(_NETWORK_SECONDS if m and m.network else _LINEAR_SECONDS for m in methods)
    samples = 0.0
    for name in sweep.datasets:
        table = BENCHMARKS.get(name)
        rows, columns = (table.rows, table.columns) if table else (sweep.protocol.n, 2)
        samples += sweep.runs(name) * (0.5 + rows / 2000 * (1 + columns / 20))
    return one_each * samples * len(sweep.strategies) * len(sweep.kappas) * len(sweep.pis)
