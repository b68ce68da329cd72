"""From the joined pieces to what a person is given.

verdict.py  a sentence that says what was found, and what to do next
report.py   the JSON
picture.py  the finished picture
guide.py    the page with which to lay the pieces; its scripts are views.js, drawing.js and guide.js
saving.py   an exact puzzle, for a second opinion from SAT
"""
