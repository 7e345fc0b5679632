"""The description of a control, which ``assets/controls.js`` shows on pages and in static sites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Control:
    """A choice among ``values``, which a link calls ``name``. All but numbers have ``titles``.

    Attributes
    ----------
    kind : "checks" takes any number of the values, and "seed" any whole number between the two.
    notes : a sentence to show below it: one for each value, or one for all.
    fold : the title of the folded group that it is in, if any.
    also : other parameters of the link that a move sets.
    """

    name: str
    label: str
    values: Sequence[Any]
    default: Any = None
    titles: Sequence[str] | None = None
    kind: Literal["slider", "radio", "menu", "switch", "checks", "seed"] = "slider"
    notes: Sequence[str] = ()
    fold: str = ""
    disabled: bool = False
    also: Mapping[str, str] = field(default_factory=dict)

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


def steps(low: float, high: float, step: float) -> list[float]:
    return [round(low + index * step, 6) for index in range(round((high - low) / step) + 1)]


def slider(name: str, label: str, high: float, step: float, default: float) -> Control:
    """A slider from 0 to ``high``."""
    return Control(name, label, steps(0, high, step), default)


def choice(
    name: str, label: str, titles: Mapping[Any, str], kind: Any = "radio", **more: Any
) -> Control:
    """A choice among the keys of ``titles``. The first is the default."""
    return Control(name, label, [*titles], next(iter(titles)), [*titles.values()], kind, **more)
