"""What an experiment is asked to do."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pucore._core.errors import check_count
from pucore._core.files import write_file


@dataclass(frozen=True, kw_only=True)
class Request:
    """Where an experiment finds its data, and how much of it to run.

    ``seeds``, ``epochs``, ``methods`` and ``datasets`` are None for the experiment's own choice.
    Finished fits are kept in ``results_dir``, if there is one, and are not run again. With
    ``kept_only``, LBE's experiments run nothing and report on those.
    ``progress`` is told how many fits are done, and of how many; ``embedding_progress`` is told the
    same of pictures, and ``skipped`` of each bad one.
    ``cnn`` trains PUe's own network for CIFAR-10, on ``device``.
    """

    data_dir: Path | None = None
    results_dir: Path | None = None
    kept_only: bool = False
    seeds: int | None = None
    epochs: int | None = None
    methods: tuple[str, ...] | None = None
    datasets: tuple[str, ...] | None = None
    cnn: bool = False
    device: str = "cpu"
    jobs: int = -1
    progress: Callable[[int, int], object] = lambda done, total: None
    embedding_progress: Callable[[int, int], object] = lambda done, total: None
    skipped: Callable[[str], object] = lambda sentence: None

    def seeds_or(self, default: int) -> int:
        return default if self.seeds is None else check_count("seeds", self.seeds)

    def kept(self, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The record ``name`` from ``results_dir``; if it is not there, compute and keep it."""
        if self.results_dir is None:
            return compute()
        path = self.results_dir / f"{name}.json"
        if not path.exists():
            self.results_dir.mkdir(parents=True, exist_ok=True)
            write_file(path, json.dumps(compute()).encode())
        return json.loads(path.read_text(encoding="utf-8"))
