"""Progress of a long-running command, on standard error."""

import sys

from tqdm import tqdm


class Progress:
    """Counts work: on a terminal as a bar with the time left, and in a log at every tenth."""

    def __init__(self, what: str = "fits") -> None:
        self._what, self._tenth = what, -1
        self._bar: tqdm | None = None

    def __call__(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            if self._bar is None or self._bar.disable:
                self._bar = tqdm(total=total, initial=done, unit=f" {self._what}")
            self._bar.update(done - self._bar.n)
            if done == total:
                self._bar.close()
        elif (tenth := 10 * done // max(total, 1)) != self._tenth:
            self._tenth = tenth
            print(f"{done:,} of {total:,} {self._what} done", file=sys.stderr, flush=True)
