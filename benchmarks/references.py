"""Times the reading of two overlapping RIS exports, with 10,000 and with 100,000 references."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.tables import Cost, cost_of, say

_READ = "import sys, pucore; pucore.read_table(sys.argv[1:])"


def _write(path: Path, numbers: range) -> str:
    words = np.array([f"word{k}" for k in range(5000)])
    with path.open("w", encoding="utf-8") as file:
        for k in numbers:
            text = words[np.random.default_rng(k).integers(len(words), size=150)]
            fields = {"TY": "JOUR", "TI": " ".join(text[:10]), "AB": " ".join(text[10:])}
            fields |= {"AU": "Doe, J.", "PY": "2020", "DO": f"10.1000/{k}", "ER": ""}
            file.writelines(f"{tag}  - {value}\n" for tag, value in fields.items())
    return str(path)


def _reading(records: int) -> Cost:
    """A fifth of the records are second copies."""
    with tempfile.TemporaryDirectory() as folder:
        first = _write(Path(folder, "a.ris"), range(records // 2))
        second = _write(Path(folder, "b.ris"), range(3 * records // 10, 8 * records // 10))
        return cost_of(_READ, first, second)[0]


def main() -> None:
    start = _reading(10)
    small, large = (
        Cost(*np.subtract(list(vars(_reading(records)).values()), list(vars(start).values())))
        for records in (10_000, 100_000)
    )
    print("Each is less the cost of starting up and reading ten references.")
    say("10,000 references", small, small)
    say("100,000 references", large, small)


if __name__ == "__main__":
    main()
