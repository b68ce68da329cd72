"""Benchmarking: a fair experiment that runs every contestant on every puzzle.

A contestant is a backend, with its CNF encoding if it has one. `experiment.py` makes the runs, and
`records.py` keeps them in a CSV as they end. `agreement.py` marks wrong answers, `scores.py` ranks
the contestants, and `tables.py` and `plots.py` show the result.
"""
