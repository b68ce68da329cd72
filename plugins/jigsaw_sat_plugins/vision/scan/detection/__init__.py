"""Detecting the outlines of pieces in pictures.

network.py      a picture -> logits: of the pieces' top faces, and of their corners and centres
blobs.py        those logits -> outlines
corners.py      an outline -> its four corners
grids.py        the logits of centres -> the rows and columns of pieces that are already laid
open_edges.py   the outline of a laid part -> the side between two of its corners
laid_parts.py   a picture -> its laid parts, through those two
scale.py        a picture -> the width of its pieces
sheets.py       one picture, through all of those
faults.py       the sheets -> which outlines are whole pieces, and what is wrong with the others
descriptors.py  the sheets -> which of them show the same pieces
registration.py two pictures of a laid part -> which of their cells are the same
backs.py        sheets of backs -> their sheets of fronts; fronts.py lays each outline there
collection.py   all the sheets, through faults, descriptors and backs

A width, as a unit, is the square root of a piece's area.
"""
