"""Inferring, from the pieces themselves, the rules that a piece list leaves unsaid.

The reading that the file shows is taken, and named among the assumptions. If two readings are both
likely, and `trial_search.py` rules out neither, the file is refused with the option for each.

`rules.py` takes the steps in turn: `spelling.py`, `frame.py`, and `fit.py` with `halves.py`. Each
assumption is also kept as a Guess, which `mistakes.py` tries the other way if the puzzle proves
impossible.
"""
