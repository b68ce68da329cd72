"""A piece list: four labels on each line, typed or saved from a spreadsheet.

`table.py` splits the lines into rows of cells. `reader.py` decides which rows are pieces, with the
help of `row_kinds.py`, `packing.py` and `several.py`. The folder `guessing` then finds the rules.
"""
