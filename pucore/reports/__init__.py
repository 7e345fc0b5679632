"""Turns results into words and tables, and writes those out.

A comparison becomes one ``Document``: ``contents`` decides what it holds, and ``findings`` words
its main answers. ``terminal``, ``html``, ``notebook`` and ``json_output`` only render it. The other
files word one subject each, and ``table`` writes any table as text, Markdown, LaTeX or CSV.
"""
