"""Scores with and without true classes, and paired tests."""
