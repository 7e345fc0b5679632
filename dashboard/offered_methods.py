"""The methods that the pages offer: ours, and those that the server was started with."""

from pucore._core.errors import InputError
from pucore.methods.lookup import UserMethodName, resolve_method
from pucore.methods.registry import METHODS

OWN: list[str] = []  # the methods that the launcher was given with --method


def add_own(text: str) -> None:
    """Offer a user's estimator. This runs their code, so only the launcher may call it."""
    if not isinstance(name := resolve_method(text), UserMethodName):
        raise InputError(f"--method takes module:Class, like mine:MyModel; got {text!r}.")
    if name not in OWN:
        OWN.append(name)


def offered() -> dict[str, str]:
    """Each method's name, under the text that stands for it in a link."""
    return {name.lower(): name for name in (*METHODS, *OWN)}


def chosen(texts: list[str]) -> list[str]:
    """The methods that a browser asked for. Whatever is not on offer is dropped, never loaded."""
    return [offered()[text.lower()] for text in texts if text.lower() in offered()]
