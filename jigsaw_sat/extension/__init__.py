"""What a plugin is: the classes that it fills in, the hooks, and the registry that finds it."""
