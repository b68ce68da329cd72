"""An Instance as CNF, and the files that outside solvers read and write."""
