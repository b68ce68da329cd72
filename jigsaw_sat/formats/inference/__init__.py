"""Settling, from the pieces' own evidence, the rules that a piece list leaves unsaid.

The reading that the file shows is taken, and named among the assumptions. If two readings are both
likely, and `trying.py` rules out neither, the file is refused with the option for each.

`rules.py` takes the steps in turn: `spelling.py`, `frame.py` and `halves.py`. Each assumption is
also kept as a Guess, which `hindsight.py` tries the other way if the puzzle proves impossible.
"""
