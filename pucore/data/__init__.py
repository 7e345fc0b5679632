"""Synthetic shapes, labeling strategies, benchmark tables and users' files."""
