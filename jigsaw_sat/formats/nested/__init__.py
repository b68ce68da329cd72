"""Reading a list of pieces inside other data: any JSON, a program's source, or MiniZinc data.

Each reader turns its language into lists and dicts, and `table_search.py` finds the pieces in
those.
"""
