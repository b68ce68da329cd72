"""From the joined pieces to what a person is given.

verdict.py  a sentence that says what was found, and what to do next
report.py   the JSON
picture.py  the finished picture
guide.py    the page with which to lay the pieces
saving.py   an exact puzzle, for a second opinion from SAT
"""
