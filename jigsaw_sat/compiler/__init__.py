"""From a Puzzle to the Instance that backends search. `compiled.py` runs the steps in order."""
