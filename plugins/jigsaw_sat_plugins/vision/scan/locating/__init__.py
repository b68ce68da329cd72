"""Locating the pieces on the box's lid.

    patches.py          the pieces and the lid, as colours that can be compared
    template_match.py   the likeliest places of each piece, on a rectified lid
    views.py            guesses at how the lid was seen
    homography.py       the lid's homography and colours, from the pieces themselves
    evidence.py         what the places say of the seams, and the seams of the places
    lattice.py          the rows and columns of the places
    guided_assembly.py  the pieces, through all of those and the assembler

The rectified lid is the lid as seen from straight above. A place on it is a complex number, in
widths of a piece. A piece's lead is how much less its best place costs than its second best.
A witness is a piece that leads clearly.
"""
