"""The compiler, which turns a Puzzle into the Instance that backends search.

`compiled.py` runs the steps in order.
"""
