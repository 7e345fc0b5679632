"""Keeps a user's text literal where Streamlit would read it as Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds web addresses, emoji codes and arrows after Markdown's escapes are undone.
_LIVE_AFTER_ESCAPES = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.I)
_WORD_JOINER = "\u2060"
_FLAG = re.compile(r" \(--[a-z-]+\)")  # a message names an option, and then its flag for a terminal


def escape(text: object) -> str:
    """Text for a label, a message or a caption: one line, with no link, image or formula."""
    line = _LIVE_AFTER_ESCAPES.sub(_WORD_JOINER, _FLAG.sub("", " ".join(str(text).split())))
    return _PUNCTUATION.sub(r"\\\g<0>", line)
