"""Measuring how badly each side of a piece fits each other side.

sides.py      an outline -> its sides, and the colours along them
views.py      a sheet -> its tilt, height and light, to be undone
contacts.py   two sides -> the gap between them, and the points that face each other
costs.py      all the sides -> the cost of each seam
box.py        all the sheets, through all of those
alignment.py  joined pieces -> where each lies in its group
"""
