"""The optimiser, batches, networks and risks that methods share."""
