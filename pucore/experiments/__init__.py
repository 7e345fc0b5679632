"""One trial (label, fit, score), and the scenes, comparisons, sweeps and reproductions on it."""
