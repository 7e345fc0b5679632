"""What every other folder needs: arrays, errors, folds, interruption and plain regression."""
