"""Turns pictures and short clips into a table of vectors and thumbnails."""
