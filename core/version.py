"""The release's version number. pyproject.toml reads it from here."""

VERSION = "2.0.0"
__version__ = VERSION
