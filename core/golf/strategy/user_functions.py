"""How a user's Golf strategy becomes a table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...engine.policy import MixedStrategyIndex, PolicyTable
from ...errors import brief_repr
from ...game.callbacks import (
    CallbackPolicy,
    FunctionCaller,
    IllegalMove,
    NeedsCallback,
    StrategyFunction,
    answer_probabilities,
)
from ..rules.positions import DRAWN, FIRST_POSITION, TOP, UNKNOWN_RANK, turn_layout
from ..rules.settings import DRAW, FLIP, KEEP, MOVE_NAMES, RANKS, REJECT, SLOTS, TAKE, Rules
from ..rules.view import View

_LEGAL = {TOP: (TAKE, FLIP), DRAWN: (KEEP, REJECT)}


def tabulate(
    function: StrategyFunction, rules: Rules, players: int
) -> PolicyTable | CallbackPolicy:
    try:
        return _tabulate(function, rules, players)
    except NeedsCallback:
        live = CallbackPolicy(function)
        live.warn_of_slowness("reads the table")
        return live


def _tabulate(function: StrategyFunction, rules: Rules, players: int) -> PolicyTable:
    """Ask about every position that these rules can reach."""
    book, caller = MixedStrategyIndex(), FunctionCaller(function)
    entries = np.zeros((FIRST_POSITION[-1], 2, UNKNOWN_RANK), np.uint32)
    entries[:, TOP], entries[:, DRAWN] = book.number({FLIP: 1.0}), book.number({REJECT: 1.0})
    values, copies = dict(rules.values), rules.copies(players)
    understood: dict[tuple[object, ...], dict[object, int]] = {}
    with caller.reporting_errors():
        for position, up, known, unknown in reachable_positions(rules):
            for offer in (TOP, DRAWN):
                answers, row = (
                    understood.setdefault((known, unknown, offer), {}),
                    entries[position, offer],
                )
                for rank, card in enumerate(RANKS):
                    if (up + known).count(card) < copies:
                        view = View(
                            up, known, unknown, card, offer == DRAWN, values, players, rules
                        )
                        answer = caller.ask(view)
                        if answer not in answers:
                            answers[answer] = book.number(
                                answer_probabilities(
                                    answer, partial(encode_move, view.targets, view.drawn)
                                )
                            )
                        row[rank] = answers[answer]
    return book.policy(entries)


def reachable_positions(
    rules: Rules,
) -> Iterator[tuple[int, tuple[str, ...], tuple[str, ...], int]]:
    most_known = rules.peek if rules.forget < 1 else 0
    most_unknown = SLOTS if rules.forget > 0 else SLOTS - rules.peek
    for turn in range(SLOTS):
        layout = turn_layout(turn)
        remembered = [
            tuple(RANKS[rank] for rank in down if rank != UNKNOWN_RANK)
            for down in layout.down.tolist()
        ]
        for u, ranks in enumerate(layout.up.tolist()):
            up = tuple(RANKS[rank] for rank in ranks)
            for d, known in enumerate(remembered):
                unknown = SLOTS - turn - len(known)
                if len(known) <= most_known and unknown <= most_unknown:
                    yield FIRST_POSITION[turn] + u * len(remembered) + d, up, known, unknown


def encode_move(targets: tuple[str, ...], drawn: bool, move: Any) -> int:
    legal: dict[object, int] = {} if drawn else {MOVE_NAMES[DRAW]: DRAW}
    for name in _LEGAL[drawn]:
        legal |= {(MOVE_NAMES[name], target): name + targets.index(target) for target in targets}
    if move not in legal:
        raise IllegalMove(
            f"{brief_repr(move)} is not a legal move; the legal ones are {', '.join(map(repr, legal))}"
        )
    return legal[move]
