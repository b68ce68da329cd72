"""The commands that read pictures: `photo` for shuffled tiles, and `scan` for cardboard."""
