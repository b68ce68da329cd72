"""Reading a piece list: four labels on each line, typed or saved from a spreadsheet.

`table.py` splits the lines into rows of cells. `reader.py` decides which rows are pieces, with the
help of `row_types.py`, `packed.py`, `several.py` and `board_size.py`. The package `inference` then
finds the rules.
"""
