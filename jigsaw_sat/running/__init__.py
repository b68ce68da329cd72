"""How a task is run. Nothing here knows which question the task serves.

`strategy.py` chooses a way to run, and `driver.py` makes an attempt in that way. Each way is a file
with a function `results(attempt)`: `alone.py`, `race.py`, `split.py` and `rounds.py`. To add a way,
add such a file, and a case to the strategy that chooses it.
"""
