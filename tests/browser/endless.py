"""A method whose fit ends only when it is stopped, so that no test has to race a comparison."""

import time

from sklearn.linear_model import LogisticRegression

from pucore._core.interrupt import checkpoint


class Endless(LogisticRegression):
    def fit(self, X, s):
        while True:
            checkpoint()
            time.sleep(0.02)
