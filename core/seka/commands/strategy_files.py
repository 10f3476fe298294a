"""Playing a file that `solve` saved, of either format."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ... import stored
from ...errors import InputError, blaming
from ..rules.settings import Rules
from ..solver import files as multiway
from ..solver import strategy_file as heads_up
from ..strategy.heuristics import fair_joins
from ..strategy.tabulated import Tabulated


def load_play(path: str, rules: Rules, players: int) -> Tabulated:
    theirs, play = _load_once(path, _stamp(path))
    if players > play.players:
        seats = "heads-up only" if play.players == 2 else f"at tables of up to {play.players}"
        raise InputError(f"{path}: a solved strategy plays {seats}, and this table has {players} players")
    if heads_up.same_game(theirs) != heads_up.same_game(rules):
        raise InputError(
            f"{path} was solved for the rules '{theirs.describe()}', and these are '{rules.describe()}'; "
            "give the same rules, or solve again"
        )
    return play if play.players == 2 else replace(play, join=fair_joins(rules, play.players))


def _stamp(path: str) -> object:
    """Changes when the file does."""
    with suppress(OSError, ValueError):  # loading it says why
        status = os.stat(path)
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    return None


@lru_cache(maxsize=8)
def _load_once(path: str, stamp: object) -> tuple[Rules, Tabulated]:
    content = stored.load(path, heads_up.KIND, multiway.FORMAT)
    with blaming(f"{path} is damaged"), stored.well_formed():
        if content["format"] == heads_up.FORMAT:
            solved = heads_up.read(content)
            return solved.rules, heads_up.as_play(solved)
        solution = multiway.read(content)
        return solution.start.rules, solution.play
