"""Imports a user's own code by its name. Only whoever starts the program may give such a name."""

import os
import sys
from importlib import import_module
from typing import Any

from pucore._core.errors import InputError


def load_named(name: str, form: str) -> Any:
    """Import "module:name", from the current folder or wherever Python finds it. This runs it.

    ``form`` says how such a name is written, for the message if this one is not.
    """
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), attribute)):
        raise InputError(f"Write your own {form}; got {name!r}.")
    if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.append(here)
    try:
        return getattr(import_module(module), attribute)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {name} ({type(error).__name__}: {error}). Put {module}.py in the current "
            f"folder, and check that it imports and defines {attribute}."
        ) from error
