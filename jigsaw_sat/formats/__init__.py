"""Readers, each from the lines of a file to a Puzzle, and the JSON forms."""
