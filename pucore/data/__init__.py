"""Data whose truth is known: shapes, labeling strategies, benchmark tables and examples."""
