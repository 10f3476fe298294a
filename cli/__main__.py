"""Runs the program for `python -m cardodds.cli`."""

from .main import main

main()
