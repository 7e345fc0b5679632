"""A rough guess of a sweep's running time, good to a factor of a few."""

from collections.abc import Iterable

from pucore.data.benchmarks import BENCHMARKS
from pucore.experiments.sweep.plan import Sweep, parse_method
from pucore.methods.lookup import known_method

# Seconds for one fit to 1,000 rows of two columns.
_LINEAR, _TREES, _NETWORK = 0.03, 0.3, 2.0
_SLOW_LINEAR = {"bagging": 0.12, "lbe-lf-paper": 0.25}


def estimated_seconds(sweep: Sweep) -> float:
    """The time on one core. A table of the user's own is taken to be as large as a shape."""
    methods, seconds = [parse_method(text)[0] for text in sweep.methods], 0.0
    for name in sweep.datasets:
        table = BENCHMARKS.get(name)
        rows, columns = (table.rows, table.columns) if table else (sweep.protocol.n, 2)
        seconds += sweep.samples(name) * fit_seconds(methods, rows, columns)
    return seconds


def fit_seconds(methods: Iterable[str], rows: int, columns: int = 2) -> float:
    """The time for one fit of each method."""
    return sum(map(_seconds, methods)) * (0.5 + rows / 2000 * (1 + columns / 30))


def duration(seconds: float) -> str:
    """A running time in words, to one significant digit."""
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"roughly {float(f'{seconds / length:.1g}'):,.0f} {unit} on one core"
    return "a moment's work"


def _seconds(method: str) -> float:
    if (record := known_method(method)) and record.slow:
        return _NETWORK if record.network else _TREES
    return _SLOW_LINEAR.get(method, _LINEAR)
