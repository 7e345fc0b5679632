"""A control with a fixed list of values, for the lessons and the static site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class SteppedControl:
    """A slider, or a choice if its values have ``titles``. A link calls it ``name``."""

    name: str
    label: str
    values: Sequence[Any]
    default: Any
    titles: Sequence[str] | None = None

    def title_of(self, value: Any) -> str:
        return (self.titles or self.values)[self.values.index(value)]

    def read(self, text: str) -> Any:
        """The value in a link. A number goes to the nearest step, so that a class shares fits."""
        if self.titles:
            return text if text in self.values else self.default
        low, high, step = self.values[0], self.values[-1], self.values[1] - self.values[0]
        try:
            return self.values[round((min(max(float(text), low), high) - low) / step)]
        except ValueError:
            return self.default


def slider(name: str, label: str, high: float, step: float, default: float) -> SteppedControl:
    """A slider from 0 to ``high``."""
    values = [round(index * step, 6) for index in range(round(high / step) + 1)]
    return SteppedControl(name, label, values, default)


def choice(name: str, label: str, titles: Mapping[Any, str]) -> SteppedControl:
    """A choice among the keys of ``titles``. The first is the default."""
    return SteppedControl(name, label, list(titles), next(iter(titles)), list(titles.values()))
