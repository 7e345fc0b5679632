"""What the places along one axis of a picture stand for."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from pucore._core.arrays import Array


@dataclass(frozen=True)
class Units:
    """The place t stands for ``centre + scale * t``.

    That is a number, or days since 1970 if it is ``dated``, or else a position among ``names``.
    """

    centre: float = 0.0
    scale: float = 1.0
    dated: bool = False
    names: tuple[str, ...] = ()

    def places(self, values: Array) -> Array:
        return (values - self.centre) / self.scale

    def numbers(self, places: Array) -> Array:
        """The numbers at those places, rounded so that a cell such as 0.3 comes back as typed."""
        return np.round(self.centre + self.scale * places, 10 - floor(log10(self.scale)))

    def values(self, places: Array) -> Array:
        """The numbers or dates at those places."""
        values = self.centre + self.scale * places
        return (86_400 * values).round().astype("datetime64[s]") if self.dated else values

    def label(self, place: float, step: float = 0.1) -> str:
        """The value at a place, with enough digits to tell it from one a ``step`` away."""
        value, gap = self.values(np.array(place)), self.scale * step
        if self.dated:
            return str(value.astype("datetime64[D]" if gap > 0.99 else "datetime64[m]"))
        digits = -floor(log10(1.01 * gap))
        number = round(float(value), digits) + 0  # adding 0 takes the sign off −0
        form = ".9g" if abs(digits) > 6 else f"{',' * (abs(number) >= 1e4)}.{max(digits, 0)}f"
        return format(number, form).replace("-", "−")

    def ticks(self, reach: float) -> list[tuple[float, str]]:
        """The place and the label of each name, or of round values within ±``reach``."""
        if self.names:
            return [((at - self.centre) / self.scale, name) for at, name in enumerate(self.names)]
        half, wide = self.scale * reach, len(self.label(reach, reach / 3)) > 6
        least = half / (2 if wide else 3)  # so an axis has at most four or six steps
        step = next(s for n in (1, 2, 5, 10) if (s := n * 10.0 ** floor(log10(least))) >= least)
        first, last = np.ceil((self.centre - half) / step), (self.centre + half) / step + 1e-9
        places = self.places(step * np.arange(first, last)).tolist()
        return [(place, self.label(place, step / self.scale)) for place in places]
