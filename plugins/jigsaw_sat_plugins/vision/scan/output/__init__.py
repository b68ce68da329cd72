"""Turning the joined pieces into words, JSON, pictures and the guide.

verdict.py    a sentence that says what was found, and what to do next
report.py     the JSON
picture.py    the finished picture
guide.py      the page for laying the pieces; its scripts are views.js, memory.js, placement.js,
              drawing.js and guide.js
cells.py      that page's holes, and the likeliest pieces for each cell
shortlist.py  an exact puzzle, for a second opinion from SAT
"""
