"""The assembler: it lays pieces whose edges fit by degree, and knows nothing else of them.

layout.py      pieces as they lie
evidence.py    anyone's costs -> the odds of each seam
beliefs.py     those odds -> the seams that are likely on all the evidence
joins.py       likely seams -> groups, with no board needed
cuts.py        some seams of a group -> their margin over the best alternative
confidence.py  groups -> their parts that can be relied on
outline.py     a group's flat edges -> the board's size, and the group's place on it
fill.py        a board with gaps -> a full one, and then a cheaper one
boards.py      all those steps, for the cheapest full board
groups.py      all those steps, for groups that claim no more than is known
costed.py      the way from and to Puzzles, Solutions and Instances
"""
