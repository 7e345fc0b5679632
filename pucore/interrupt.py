"""Lets a caller stop a fit from outside, and a method's long loops be stopped."""

from pucore._core.interrupt import checkpoint, watched_by

__all__ = ["checkpoint", "watched_by"]
