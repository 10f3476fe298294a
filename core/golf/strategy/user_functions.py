"""How a user's Golf strategy, a function of a `View`, becomes a `PolicyTable`."""

from collections.abc import Iterator
from functools import cache, partial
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
from ...inputs.cards import JOKER_RANK
from ..rules.positions import DRAWN, TOP, known_ranks, numbering, turn_layout
from ..rules.settings import DRAW, FLIP, KEEP, MOVE_NAMES, REJECT, SLOTS, TAKE, Rules
from ..rules.view import View


def tabulate(
    function: StrategyFunction, rules: Rules, players: int
) -> PolicyTable | CallbackPolicy:
    """Return the function as a table, or as a callback policy if it reads more than its cards."""
    try:
        return _ask_every_position(function, rules, players)
    except NeedsCallback:
        policy = CallbackPolicy(function)
        policy.warn_of_slowness("reads the table")
        return policy


def _ask_every_position(function: StrategyFunction, rules: Rules, players: int) -> PolicyTable:
    """Call the function on each view that these rules can reach. The other entries turn up."""
    strategies = MixedStrategyIndex()
    ranks = len(rules.ranks)
    entries = np.zeros((numbering(ranks).first_position[-1], 2, ranks), np.uint32)
    entries[:, TOP] = strategies.number({FLIP: 1.0})
    entries[:, DRAWN] = strategies.number({REJECT: 1.0})
    values = dict(rules.values)
    offers = list(enumerate(zip(rules.ranks, rules.rank_counts(players))))

    # What an answer means depends only on the face-down cards and the kind of offer. Answers
    # repeat often, so each is checked and numbered once for those.
    numbered_answers: dict[tuple[object, ...], dict[object, int]] = {}
    caller = FunctionCaller(function)
    with caller.reporting_errors():
        for position, up, known, unknown in reachable_positions(rules, players):
            held = up + known
            for offer in (TOP, DRAWN):
                numbers = numbered_answers.setdefault((known, unknown, offer), {})
                row = entries[position, offer]
                for rank, (card, copies) in offers:
                    if held.count(card) >= copies:
                        continue
                    view = View(up, known, unknown, card, offer == DRAWN, values, players, rules)
                    answer = caller.ask(view)
                    if answer not in numbers:
                        strategy = encode_answer(answer, view.targets, view.drawn)
                        numbers[answer] = strategies.number(strategy)
                    row[rank] = numbers[answer]
    return strategies.policy(entries)


def reachable_positions(
    rules: Rules, players: int
) -> Iterator[tuple[int, tuple[str, ...], tuple[str, ...], int]]:
    """Yield each position that `peek`, `forget` and the number of jokers allow.

    It comes as its number, and then the fields `up`, `known` and `unknown` of its `View`.
    """
    most_known = rules.peek if rules.forget < 1 else 0
    most_unknown = SLOTS if rules.forget > 0 else SLOTS - rules.peek
    jokers = rules.joker_count(players)  # any other rank can fill a hand
    ranks = len(rules.ranks)
    for turn in range(SLOTS):
        first = numbering(ranks).first_position[turn]
        for position, (up, known, unknown) in enumerate(own_cards(turn, ranks), first):
            fits_memory = len(known) <= most_known and unknown <= most_unknown
            if fits_memory and (up + known).count(JOKER_RANK) <= jokers:
                yield position, up, known, unknown


OwnCards = tuple[tuple[str, ...], tuple[str, ...], int]  # a view's `up`, `known` and `unknown`


@cache
def own_cards(turn: int, ranks: int) -> list[OwnCards]:
    """Return the player's cards in each position of a turn, in order, with so many ranks."""
    layout = turn_layout(turn, ranks)
    ups = known_ranks(layout.up, ranks)
    downs = known_ranks(layout.down, ranks)
    return [(up, known, SLOTS - turn - len(known)) for up in ups for known in downs]


def encode_answer(answer: object, targets: tuple[str, ...], drawn: bool) -> dict[int, float]:
    """Check a function's answer to a view, and return the probability of each move code."""
    return answer_probabilities(answer, partial(_encode_move, targets, drawn))


def _encode_move(targets: tuple[str, ...], drawn: bool, move: Any) -> int:
    """Return the code of a move such as `("take", "9")`, or raise `IllegalMove`."""
    legal: dict[object, int] = {} if drawn else {MOVE_NAMES[DRAW]: DRAW}
    for code in (KEEP, REJECT) if drawn else (TAKE, FLIP):
        for target in targets:
            legal[MOVE_NAMES[code], target] = code + targets.index(target)
    if move not in legal:
        choices = ", ".join(map(repr, legal))
        raise IllegalMove(f"{brief_repr(move)} is not a legal move; the legal ones are {choices}")
    return legal[move]
