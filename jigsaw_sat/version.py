"""The release number, apart so that every layer and the build can read it."""

VERSION = "1.0.0"
