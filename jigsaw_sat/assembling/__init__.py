"""Joining pieces whose edges fit by degree, with no board to put them on.

`evidence.py` turns anyone's costs into odds. `joining.py` joins the pieces into groups,
`sureness.py` says which joins can be relied on, and `framing.py` finds the board's size from the
largest group and fills it.
"""
