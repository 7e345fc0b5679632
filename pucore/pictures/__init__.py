"""Turns pictures and short clips into a table of vectors and thumbnails, for ``pucore embed``.

Begin with ``embedding``, which writes the table. It opens each file with ``frames``, and gets its
vector from the pretrained model in ``network``.
"""
