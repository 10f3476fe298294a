"""Solved strategies on the disk: in the file that `solve` saves, and in the cache. Both hold the same arrays."""

import base64
import io
import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from .... import cache, stored
from ....engine.arrays import Array
from ....engine.policy import PolicyTable
from ....errors import InputError, error_context
from ....files import FilePath, atomic_write
from ...rules.moves import ALL_IN, ANY_AMOUNT, amount_of, move_of
from ...rules.scoring import ranking_of
from ...rules.settings import MAX_PLAYERS, Rules
from ...rules.situations import situations_shape
from ...strategy.bet_sizes import read_listed_sizes
from ...strategy.joining import JOINING_EDITION, auto_joins, first_edition_joins
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import EDGE, NODE, OFF_TREE, ROOT, BettingTree
from . import archive, old_formats
from .archive import require

KIND = "solved strategy"
FORMAT = 3

_TYPES: dict[str, Any] = {
    "entries": np.uint32,
    "moves": np.int32,
    "odds": float,
    "group": np.int64,
    "blind": float,
    "join": float,
}
_TYPES |= {"nodes": NODE, "edges": EDGE, "roots": ROOT}


def without_replay_settings(rules: Rules) -> Rules:
    """A solution plays on where only the settings of replays differ."""
    return Rules.load(rules, ties="split", buy_in=Rules.buy_in)


def _arrays(play: TabularPolicy) -> dict[str, Array]:
    policy = play.policy
    parts = (
        policy.entries,
        policy.moves,
        policy.probabilities,
        play.bucket,
        play.blind,
        play.join,
        *play.tree,
    )
    return {
        name: part.astype(kind, copy=False) for (name, kind), part in zip(_TYPES.items(), parts)
    }


def _strategy(arrays: Mapping[str, Array], rules: Rules) -> TabularPolicy:
    """Kernels trust what they are given, so all that they look up by is checked."""
    entries, moves, odds, group, blind, join, nodes, edges, roots = parts = [
        arrays[name] for name in _TYPES
    ]
    require(all(part.dtype == kind for part, kind in zip(parts, _TYPES.values())))
    require(
        [part.ndim for part in parts] == [1, 2, 2, 1, 1, 2, 1, 1, 1] and moves.shape == odds.shape
    )
    play = TabularPolicy(
        PolicyTable(entries, moves, odds),
        group,
        blind,
        join,
        tree := BettingTree(nodes, edges, roots),
    )
    require(
        len(group) == len(ranking_of(rules).holding)
        and group.max() < len(group)
        and np.bincount(group).all()
    )
    require(2 <= play.players <= rules.max_players and join.shape == (play.players,) * 2)
    situations = math.prod(situations_shape(rules.rounds, play.players))
    require(
        len(entries) in [(tree.size + more) * play.buckets for more in (1, situations)]
        and entries.max() < len(odds)
    )
    require(
        moves.min() >= 0 and amount_of(moves).max() < ANY_AMOUNT and move_of(moves).max() <= ALL_IN
    )
    require(odds.min() >= 0 and np.allclose(odds.sum(axis=1), 1))
    require(
        all(((chances >= 0) & (chances <= 1)).all() for chances in (blind, join, nodes["blind"]))
    )
    require(nodes["first_edge"][0] == 0 and nodes["first_edge"][-1] == len(edges))
    require(np.diff(nodes["first_edge"]).min(initial=0) >= 0 and not roots["moves_before"].any())
    links = np.append(edges["next"], np.unique(roots["node"]))
    links = links[links != OFF_TREE]
    require(
        ((links >= 0) & (links < tree.size)).all() and np.bincount(links).max(initial=0) <= 1
    )  # so no circles
    require(((nodes["mover"] >= -1) & (nodes["mover"] < MAX_PLAYERS)).all())
    return play


def save(path: FilePath, play: TabularPolicy, rules: Rules, about: Mapping[str, object]) -> None:
    """`about` is for people who open the file."""
    archive.write(packed := io.BytesIO(), None, _arrays(play), compressed=True)
    content = {"rules": rules.to_dict(), "players": play.players, **about}
    content["joining_edition"] = JOINING_EDITION
    stored.save(
        path, KIND, FORMAT, content | {"arrays": base64.b64encode(packed.getbuffer()).decode()}
    )


def load(path: str, rules: Rules, players: int) -> TabularPolicy:
    """A file of any format, to play at a table."""
    theirs, play, joins_for = _load_once(path, _stamp(path))
    if players > play.players:
        seats = "heads-up only" if play.players == 2 else f"at tables of up to {play.players}"
        raise InputError(
            f"{path}: a solved strategy plays {seats}, and this table has {players} players"
        )
    if without_replay_settings(theirs) != without_replay_settings(rules):
        raise InputError(
            f"{path} was solved for the rules '{theirs.describe()}', and these are '{rules.describe()}'; "
            "give the same rules, or solve again"
        )
    return play if play.players == 2 else replace(play, join=joins_for(rules, play.players))


def _stamp(path: str) -> object:
    """Changes when the file does."""
    with suppress(OSError, ValueError):  # loading it says why
        status = os.stat(path)
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    return None


@lru_cache(maxsize=8)
def _load_once(
    path: str, stamp: object
) -> tuple[Rules, TabularPolicy, Callable[[Rules, int], Array]]:
    """Return a file's rules, its strategy, and how it joins the replays that its tree lacks."""
    content: dict[str, Any] = stored.load(path, KIND, FORMAT)
    joins_for = auto_joins if "joining_edition" in content else first_edition_joins
    with error_context(f"{path} is damaged"), stored.reporting_malformed():
        rules = Rules.load(**content["rules"])
        if content["format"] < FORMAT:
            policy = old_formats.READERS[content["format"]](content, rules)
        else:
            packed = io.BytesIO(base64.b64decode(content.pop("arrays")))
            with archive.open_archive(packed, "its arrays are malformed") as (_, arrays):
                policy = _strategy(arrays, rules)
        if "sizes" in content:
            policy = policy.with_bet_sizes(repeat(read_listed_sizes(content["sizes"], rules)))
        return rules, policy, joins_for


def cached_solution(name: str, rules: Rules, solve: Callable[[], TabularPolicy]) -> TabularPolicy:
    """`name` must tell all that decides the solution. One that is missing or damaged is solved again."""
    if path := cache.solution_path(f"{name}.npz"):
        with suppress(InputError), archive.open_archive(path, "damaged") as (_, arrays):
            return _strategy(arrays, rules)
    play = solve()
    if path:
        with suppress(InputError), atomic_write(path) as file:
            archive.write(file, None, _arrays(play))
    return play
