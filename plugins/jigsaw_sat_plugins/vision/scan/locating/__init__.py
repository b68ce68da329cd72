"""Where the pieces lie on the box's lid.

    patches.py        the pieces and the lid, as colours that can be compared
    matching.py       the likeliest places of each piece, on a lid that is seen straight
    straightening.py  the lid's scale, slant and colours, from the pieces themselves
    placing.py        what the places say of the seams, and the seams of the places
    lattice.py        the rows and columns of the places
    helping.py        the pieces, through all of those and the assembler

A place on the straightened lid is a complex number, in widths of a piece.
"""
