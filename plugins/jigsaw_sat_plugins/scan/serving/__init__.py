"""`scan --serve`: taking the pictures and following the guide on a phone.

folder.py      the pictures on disk, and what was read from each
ticks.py       the pieces that are laid
retakes.py     what carries over when a sheet is taken again
background.py  reading and solving, as pictures arrive
app.py         the addresses that the page uses
server.py      listening, behind a secret
taking.js      the page's part in it
"""
