"""One module to a page, each with a ``show`` function."""
