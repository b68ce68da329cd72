"""The built-in backends: the solvers that search an Instance."""
