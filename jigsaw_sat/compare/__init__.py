"""A fair experiment: every contestant on every puzzle.

`experiment.py` makes the runs, and `records.py` keeps them in a CSV as they end. `judging.py` marks
wrong answers, `scoring.py` ranks the contestants, and `tables.py` and `plots.py` show the result.
"""
