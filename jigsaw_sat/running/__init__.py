"""Running a task on backends. Nothing here knows which question the task serves.

`strategy.py` chooses a mode, and `driver.py` makes an attempt in that mode. Each mode is a file
with a function `results(attempt)`: `alone.py`, `race.py`, `split.py` and `rounds.py`. To add a
mode, add such a file, and a case to the strategy that chooses it.
"""
