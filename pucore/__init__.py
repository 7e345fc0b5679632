"""Positive-unlabeled learning under labeling bias.

The public names, listed in ``_api``, load at their first use. A command can so answer a mistake
at once, and set the numeric libraries' thread limits before those load.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import pucore.interrupt as interrupt  # noqa: F401

if TYPE_CHECKING:
    from pucore._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        api = import_module("pucore._api")
        globals().update({key: getattr(api, key) for key in ("__all__", *api.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'pucore' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
