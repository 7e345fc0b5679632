"""The PU estimators, one to a file, and the registry that names them."""
