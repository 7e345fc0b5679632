"""A method whose fit ends only when it is stopped, so that no test has to race a fit.

It notes what happens to it in ``endless.log``, in the server's working folder.
"""

import time
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from pucore._core.interrupt import checkpoint


def note(event):
    with Path("endless.log").open("a", encoding="utf-8") as log:
        log.write(f"{event}\n")


class Endless(LogisticRegression):
    def fit(self, X, s):
        note("began")
        try:
            while True:
                checkpoint()
                time.sleep(0.02)
        finally:
            note("stopped")
