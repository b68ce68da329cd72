"""From the joined pieces to what a person is given.

laying.py   the groups -> where each piece lies in the finished picture
verdict.py  a sentence that says what was found, and what to do next
report.py   the JSON
picture.py  the finished picture
guide.py    the page with which to lay the pieces
saving.py   an exact puzzle, for a second opinion from SAT
"""
