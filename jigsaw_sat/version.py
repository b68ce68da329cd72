"""The release number, apart so that every layer and the build can read it."""

VERSION = __version__ = "2.0.0"
