"""The solvers of python-sat as backends. `adapter.py` has what they share."""
