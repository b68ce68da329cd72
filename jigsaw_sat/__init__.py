"""Solve, count and design square-piece jigsaws and edge-matching puzzles."""

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported when it is first used, because
# importing is most of the time that a small puzzle takes.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
