"""Results in; sentences, tables, HTML and code out."""
