"""The experiments of the LBE and PUe papers. Each is a module with ``run(request)``."""
