"""The argument parser of both commands."""

import argparse
import re
from typing import Any, NoReturn

from pucore._core.wording import printable


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors take one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # -3.4e+38 is a value, not a flag

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message).rstrip('.')}. See {self.prog} --help.\n")
