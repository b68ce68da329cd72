"""Workers, which run jobs outside this process: in child processes, or on a cluster."""
