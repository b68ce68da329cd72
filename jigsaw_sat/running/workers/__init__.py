"""Where work runs outside this process: in child processes, or on a cluster."""
