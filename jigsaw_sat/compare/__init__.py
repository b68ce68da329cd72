"""A fair experiment: every backend on every puzzle."""
