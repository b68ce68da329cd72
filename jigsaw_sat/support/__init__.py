"""Tools that know nothing of puzzles: the deadline, limits, files, text and geometry."""
