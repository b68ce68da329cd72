"""The assembler: it lays pieces whose edges fit by degree, and knows nothing else of them.

evidence.py    anyone's costs -> the odds of each seam
layout.py      pieces as they lie
joining.py     pieces -> groups, with no board needed
sureness.py    groups -> their parts that can be relied on
outline.py     a group's flat edges -> the board's size, and the group's place on it
pricing.py     the price of a piece in a cell of the board
filling.py     a board with gaps -> a piece in each
exchanging.py  a full board -> a cheaper one, by exchanges of two pieces
boards.py      all those steps, for the cheapest full board
grouping.py    all those steps, for groups that claim no more than is known
costed.py      the way from and to Puzzles, Solutions and Instances
"""
