"""Progress for a long-running command."""

import sys


class Progress:
    """Counts work on standard error: in place on a terminal, and at every tenth in a log."""

    def __init__(self, what: str = "fits") -> None:
        self._what, self._tenth = what, -1

    def __call__(self, done: int, total: int) -> None:
        line, tenth = f"{done:,} of {total:,} {self._what} done", 10 * done // max(total, 1)
        if sys.stderr.isatty():
            print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif tenth != self._tenth:
            print(line, file=sys.stderr, flush=True)
        self._tenth = tenth
