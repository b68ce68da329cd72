"""Readers, each from a file to a Puzzle, and the JSON forms.

To add a format, write a file with a `Format` and register it by the hook `jigsaw_sat_formats`.
"""
