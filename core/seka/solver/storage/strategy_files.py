"""The file in which `solve` saves a strategy.

Formats 3 and 4 hold the same arrays. In format 4 every node names its mover, and checkpoints know
the file by a digest of the whole policy.
"""

import base64
import io
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from .... import stored
from ....errors import InputError, error_context
from ....files import FilePath
from ...rules.settings import Rules
from ...strategy.bet_sizes import read_listed_sizes
from ...strategy.joining import auto_joins, first_edition_joins
from ...strategy.tabular import TabularPolicy
from . import archive, old_formats
from .archive import require
from .old_trees import converted_tree
from .policy_arrays import arrays_of, policy_of

KIND = "solved strategy"
FORMAT = 4


class _SavedFile(NamedTuple):
    rules: Rules
    policy: TabularPolicy
    is_old_format: bool


def without_replay_settings(rules: Rules) -> Rules:
    """Return the rules with split ties. A solution may play where only replay settings differ."""
    return Rules.load(rules, ties="split", buy_in=Rules.buy_in)


def save(path: FilePath, policy: TabularPolicy, rules: Rules, about: Mapping[str, object]) -> None:
    """Write a solved strategy. `about` says how it was solved, with its `sizes` and any `stack`."""
    packed = io.BytesIO()
    archive.write(packed, None, arrays_of(policy), compressed=True)
    content: dict[str, Any] = {
        "rules": rules.to_dict(),
        "players": policy.players,
        **about,
        "arrays": base64.b64encode(packed.getbuffer()).decode(),
    }
    if len(set(policy.bet_sizes.values())) > 1:
        nodes = policy.tree.roots["node"].tolist()
        content["sizes_by_root"] = [policy.bet_sizes[node] for node in nodes]
    stored.save(path, KIND, FORMAT, content)


def load(path: str, rules: Rules, players: int) -> TabularPolicy:
    """Return the strategy in a file of any format, if it can play at that table."""
    saved = _read_once(path, _stamp(path))
    policy = saved.policy
    if players > policy.players:
        seats = "heads-up only" if policy.players == 2 else f"at tables of up to {policy.players}"
        raise InputError(
            f"{path}: a solved strategy plays {seats}, and this table has {players} players"
        )
    if without_replay_settings(saved.rules) != without_replay_settings(rules):
        raise InputError(
            f"{path} was solved for the rules '{saved.rules.describe()}', and these are "
            f"'{rules.describe()}'; give the same rules, or solve again"
        )
    if policy.players > 2:  # for the replays that its tree lacks, which depend on these rules
        joins_for = first_edition_joins if saved.is_old_format else auto_joins
        policy = replace(policy, join=joins_for(rules, policy.players))
    if saved.is_old_format:
        policy = replace(policy, released_digest=policy.probabilities_digest)
    return policy


def _stamp(path: str) -> object:
    """Return a value that changes when the file does."""
    with suppress(OSError, ValueError):  # reading it says what is wrong
        status = os.stat(path)
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    return None


@lru_cache(maxsize=8)
def _read_once(path: str, stamp: object) -> _SavedFile:
    content = stored.load(path, KIND, FORMAT)
    with error_context(f"{path} is damaged"), stored.reporting_malformed():
        rules = Rules.load(**content["rules"])
        policy = _policy_in(content, rules)
        policy = replace(policy, tree=converted_tree(policy.tree))
        if "sizes_by_root" in content:
            by_root = [read_listed_sizes(sizes, rules) for sizes in content["sizes_by_root"]]
            policy = policy.with_bet_sizes(by_root)
        elif "sizes" in content:
            policy = policy.with_bet_sizes(repeat(read_listed_sizes(content["sizes"], rules)))
        if "stack" in content:
            stacks = tuple(map(int, content["stack"].split(",")))
            require(len(stacks) == policy.players)
            policy = replace(policy, stacks=stacks)
        return _SavedFile(rules, policy, is_old_format=content["format"] < FORMAT)


def _policy_in(content: dict[str, Any], rules: Rules) -> TabularPolicy:
    if content["format"] == 1:
        return old_formats.read_format_1(content, rules)
    if content["format"] == 2:
        return old_formats.read_format_2(content, rules)
    packed = io.BytesIO(base64.b64decode(content.pop("arrays")))
    with archive.open_archive(packed, "its arrays are malformed") as (_, arrays):
        return policy_of(arrays, rules)
