"""A list of pieces inside other data: anyone's JSON, a program's source, or MiniZinc data.

Each reader turns its language into lists and dicts, and `finding.py` finds the pieces in those.
"""
