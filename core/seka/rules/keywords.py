"""The keywords by which Seka's functions take the rules, declared for editors and type checkers.

A test fails if they differ from the settings of `Rules`. Numbers may be given as text.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import TypedDict

from ...runs.work import RunOptions


class RuleKeywords(TypedDict, total=False):
    """Changes to a command's `rules`, which are the flags of the same names."""

    lowest: int | str
    joker: str | None
    joker_in_trips: str
    trips: str
    trips_points: Mapping[str, int] | str
    pair_points: Mapping[str, int] | str
    ante: int | str
    max_bet: int | str | None
    blinds: bool
    rounds: int | str
    call: str
    ties: str
    buy_in: Decimal | float | str
    rake_percent: Decimal | float | str
    rake_cap: int | str | None
    first_blind: Decimal | float | str
    blind_growth: Decimal | float | str
    showdown: str


class RunKeywords(RunOptions, RuleKeywords, total=False):
    """The keywords of a command that uses chance: how to run it, and changes to its rules."""
