"""From pictures to the outlines of pieces.

network.py    a picture -> how likely each pixel is to be a piece's top face
blots.py      those odds -> outlines
corners.py    an outline -> its four corners
scaling.py    a picture -> the scale at which the network sees its pieces best
sheets.py     one picture, through all of those
judging.py    the sheets -> which outlines are whole pieces, and what is wrong with the others
likeness.py   the sheets -> which of them show the same pieces
backs.py      sheets of backs -> their sheets of fronts; fronts.py lays each outline there
gathering.py  all the sheets, through those last three
"""
