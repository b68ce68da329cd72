"""`scan --serve`: taking the pictures and following the guide on a phone.

storage.py     writing inside the folder, and nowhere else
folder.py      the pictures on disk
cache.py       what was read from each picture, and the last guide
progress.py    the ticks, and where each piece lay in the last guide
identity.py    which piece in today's pictures is which stored one
groups.py      keeping each group's number and way up
cards.py       what the page says of each picture
update.py      one solve, from the folder's pictures to a new guide
lookup.py      where one piece goes on the lid
background.py  the threads that read and solve, as pictures arrive
app.py         the addresses that the page uses
addresses.py   this computer's addresses, the likeliest to be reachable first
secret.py      the secret in the link
server.py      listening
syncing.js     the page's copy of the ticks; taking.js is its pictures and cards, and
               finding.js the answer of lookup.py
"""
