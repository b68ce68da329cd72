"""The backends: each is a way to search an Instance."""
