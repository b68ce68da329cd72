"""The command line. It parses, calls the library and prints; it holds no logic."""
