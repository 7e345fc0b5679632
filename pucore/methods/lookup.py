"""Looks up a method by its name, and builds it.

Only :func:`resolve_method` loads a user's code, and it attaches the registry entry to the name
that it returns. Given a plain string, the other functions find only built-in methods, so text from
a link, an upload or a result file can never load a class.
"""

import ast
from typing import Any

from sklearn.base import BaseEstimator

from pucore._core.arrays import Seed
from pucore._core.errors import InputError, check_choice
from pucore._core.user_code import load_named
from pucore.methods.registry import ALIASES, METHODS
from pucore.methods.registry_entry import Method
from pucore.methods.user_estimator import requires_prior, unfitted_instance


class UserMethodName(str):
    """The name of a user's method. It carries the method's entry to other threads and workers."""

    method: Method


def resolve_method(given: Any) -> str:
    """The name of a method. This may import code, so never pass it a visitor's input.

    ``given`` is a built-in name, or another name for one; "module:Class", with any literal
    settings in brackets; or an estimator or its class.
    """
    if isinstance(given, UserMethodName):
        return given
    if isinstance(given, str) and ":" not in (parts := given.partition("("))[0]:
        return ALIASES.get(parts[0], parts[0]) + parts[1] + parts[2]
    if isinstance(given, str):
        path, settings = split_settings(given)
        found = load_named(path, "method as module:Class, like mine:MyModel")
        if not isinstance(found, type):
            raise InputError(f"{path} is not a class. Name the estimator's class.")
        prototype, text = unfitted_instance(found, **settings), format_method(path, settings)
    else:
        prototype = unfitted_instance(given)
        kind = type(prototype)
        if isinstance(prototype, BaseEstimator):  # its repr names the settings that were changed
            shown = " ".join(prototype.__repr__(10_000).split()).removesuffix("()")
        else:
            held = {} if given is kind else getattr(prototype, "__dict__", {})
            simple = {k: v for k, v in held.items() if isinstance(v, int | float | str)}
            shown = format_method(kind.__name__, simple)
        text = f"{kind.__module__}:{kind.__name__}{''.join(shown.partition('(')[1:])}"
    name = UserMethodName(text)
    name.method = Method(
        name=text,
        title=text.partition(":")[2],
        description="Your own method.",
        source=text,
        estimator=type(prototype),
        needs_prior=requires_prior(type(prototype)),
        own=prototype,
    )
    return name


def known_method(name: str) -> Method | None:
    """The entry of a built-in method or of one that :func:`resolve_method` loaded; else None."""
    return name.method if isinstance(name, UserMethodName) else METHODS.get(ALIASES.get(name, name))


def find_method(name: str) -> Method:
    return known_method(name) or METHODS[check_choice("method", name, METHODS)]


def make_method(
    name: str, *, class_prior: float | None = None, random_state: Seed = None, **settings: Any
) -> Any:
    """Build the unfitted estimator of that name; other keywords go to its constructor.

    A method that needs the class prior and is given none estimates it. A name such as
    "mine:MyModel" imports your own class.

    Examples
    --------
    >>> model = pucore.make_method("nnpu", class_prior=0.3, loss="logistic")
    >>> type(model).__name__, model.class_prior
    ('NNPUClassifier', 0.3)
    """
    method = find_method(resolve_method(name))
    return method.build(class_prior=class_prior, random_state=random_state, **settings)


def split_settings(text: str) -> tuple[str, dict[str, Any]]:
    """Split "name(setting=value, ...)" into the name and its settings, which must be literals."""
    name, bracket, rest = text.partition("(")
    if not bracket:
        return name.strip(), {}
    try:
        call = ast.parse(f"method({rest}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            return name.strip(), {str(w.arg): ast.literal_eval(w.value) for w in call.keywords}
    except (SyntaxError, TypeError, ValueError):
        pass
    raise InputError(f"Cannot read the method {text!r}. Write it like nnpu(gamma=0.001).")


def format_method(name: str, settings: dict[str, Any]) -> str:
    """Write "name(setting=value, ...)" in sorted order, so that a resumed sweep recognises it."""
    listed = ", ".join(f"{key}={value!r}" for key, value in sorted(settings.items()))
    return f"{name}({listed})" if settings else name
