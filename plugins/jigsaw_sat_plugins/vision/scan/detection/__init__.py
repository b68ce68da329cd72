"""Detecting the outlines of pieces in pictures.

network.py      a picture -> the logit of each pixel's being a piece's top face
blobs.py        those logits -> outlines
corners.py      an outline -> its four corners
scale.py        a picture -> the width of its pieces
sheets.py       one picture, through all of those
faults.py       the sheets -> which outlines are whole pieces, and what is wrong with the others
descriptors.py  the sheets -> which of them show the same pieces
backs.py        sheets of backs -> their sheets of fronts; fronts.py lays each outline there
collection.py   all the sheets, through faults, descriptors and backs

A width, as a unit, is the square root of a piece's area.
"""
