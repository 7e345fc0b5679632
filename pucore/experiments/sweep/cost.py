"""A rough guess of a sweep's running time, good to a factor of a few."""

from pucore.data.benchmarks import BENCHMARKS
from pucore.experiments.sweep.plan import Sweep, parse_method
from pucore.methods.naming import known_method

# Seconds for one fit to 1,000 rows of two columns.
_LINEAR, _TREES, _NETWORK = 0.03, 0.3, 2.0
_SLOW_LINEAR = {"bagging": 0.12, "lbe-lf-paper": 0.25}


def rough_seconds(sweep: Sweep) -> float:
    """The time on one core. A table of the user's own is taken to be as large as a shape."""
    one_each = sum(_seconds(parse_method(text)[0]) for text in sweep.methods)
    samples = 0.0
    for name in sweep.datasets:
        table = BENCHMARKS.get(name)
        rows, columns = (table.rows, table.columns) if table else (sweep.protocol.n, 2)
        samples += sweep.samples(name) * (0.5 + rows / 2000 * (1 + columns / 30))
    return one_each * samples


def _seconds(method: str) -> float:
    if (record := known_method(method)) and record.slow:
        return _NETWORK if record.network else _TREES
    return _SLOW_LINEAR.get(method, _LINEAR)
