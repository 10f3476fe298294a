"""The keywords by which Golf's functions take the rules, declared for editors and type checkers.

A test fails if they differ from the settings of `Rules`. Numbers may be given as text.
"""

from collections.abc import Mapping
from typing import TypedDict

from ...runs.work import RunOptions


class RuleKeywords(TypedDict, total=False):
    """Changes to a command's `rules`, which are the flags of the same names."""

    decks: int | str | None
    jokers: int | str
    values: Mapping[str, int] | str
    triples: str
    peek: int | str
    forget: float | str
    target: int | str
    holes: int | str | None


class RunKeywords(RunOptions, RuleKeywords, total=False):
    """The keywords of a command that uses chance: how to run it, and changes to its rules."""
