"""Measuring how badly each side of a piece fits each other side.

sides.py      an outline -> its sides, and the colours along them
cardboard.py  a detection -> a whole piece, loose or laid
views.py      a sheet -> its tilt, height and light, to be undone
contacts.py   two sides -> the gap between them, and the points that face each other
distances.py  true seams -> a distance between sides
costs.py      all the sides -> the cost of each seam
box.py        all the sheets, through all of those
breaks.py     laid seams -> those at which the picture breaks off
passes.py     a box -> its assembly, by measuring and assembling in turn
alignment.py  joined pieces -> where each lies in its group
"""
