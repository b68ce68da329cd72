"""The commands. Each turns its flags into calls of the library, and words the results."""
