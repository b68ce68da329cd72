"""Encodings of an Instance as CNF, and the files that outside solvers read and write.

To add an encoding, write a file with a subclass of `CnfEncoding` (see `encoding.py`), and register
it by the hook `jigsaw_sat_encodings`. `direct.py` is the shortest example.
"""
