"""A figure with its uncertainty: a spread over runs, or an interval."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard deviation over ``runs``, of which ``failed`` more gave no score.

    ``mark`` follows the figure, as the verdict of a test; ``best`` sets it in bold. ``missing``
    runs have yet to be made.
    """

    mean: float
    sd: float | None = None
    runs: int | None = None
    failed: int = 0
    mark: str = ""
    best: bool = False
    missing: int = 0

    @classmethod
    def of(cls, scores: Iterable[float]) -> Self:
        """Summarise one score a run; NaN stands for a run that failed."""
        every = np.array(list(scores), dtype=float)
        found = every[np.isfinite(every)]
        mean = float(found.mean()) if len(found) else math.nan
        sd = float(found.std(ddof=1)) if len(found) > 1 else None
        return cls(mean, sd, len(found), len(every) - len(found))

    def text(self, digits: int) -> str:
        if math.isnan(self.mean):
            return "failed" if self.failed else "not run"
        parts = [
            f"{self.mean:.{digits}f}",
            "" if self.sd is None else f"± {self.sd:.{digits}f}",
            self.mark,
            f"({self.failed} failed)" if self.failed else "",
            f"({self.missing} not run)" if self.missing else "",
        ]
        return " ".join(filter(None, parts))


@dataclass(frozen=True)
class Interval:
    """An estimate and the ends of its interval."""

    estimate: float
    low: float
    high: float
