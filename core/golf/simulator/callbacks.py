"""Calling a user's function that reads the table, for every hand of a batch.

The kernel stops at the function's turn. This module builds a `TableView` from each lane of the
blocks, calls the function, and writes the move codes back. Python's time per view is the limit on
speed, so whatever repeats between hands is cached.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.random_stream import RandomStream
from ...game.callbacks import CallbackPolicy
from ..rules.settings import CHOICE_PURPOSE, DRAW, KEEP, MOVE_NAMES, RANKS, REJECT, Rules
from ..rules.view import PublicInformation, TableView, Turn, move_targets
from ..strategy.user_functions import OwnCards, encode_answer, own_cards


def _lane_values(blocks: Array, name: str, hands: int, *row: int) -> list[int]:
    """Return one variable of the blocks, or one row of it, for the first `hands` lanes."""
    variable: Any = blocks[name]
    values: list[int] = np.ravel(variable[:, *row])[:hands].tolist()
    return values


def read_turns(blocks: Array, hands: int, step: int, players: int) -> list[Turn]:
    """Return the turn that was taken at a step, in each of the first `hands` lanes."""
    history = [_lane_values(blocks, name, hands, step) for name in ("move", "slot", "top", "shown")]
    discards = _lane_values(blocks, "top", hands, step + 1)
    seat = step % players + 1
    return list(map(partial(_turn, seat), *history, discards))


@cache
def _turn(seat: int, move: int, slot: int, top: int, shown: int, discard: int) -> Turn:
    drawn = {KEEP: RANKS[shown], REJECT: RANKS[discard]}.get(move)
    return Turn(seat, MOVE_NAMES[move], slot + 1, drawn, RANKS[top], RANKS[shown])


@cache
def _with_card(up: tuple[str, ...], rank: str) -> tuple[str, ...]:
    return tuple(sorted((*up, rank), key=RANKS.index))


@lru_cache(maxsize=2**14)
def _sampling_table(
    answer: object, known: tuple[str, ...], unknown: int, drawn: bool
) -> tuple[list[int], list[float]]:
    """Return the codes of an answer's moves, and the cumulative probabilities between them."""
    probabilities = encode_answer(answer, move_targets(known, unknown), drawn)
    *boundaries, total = accumulate(probabilities.values())
    return list(probabilities), [boundary / total for boundary in boundaries]


class CallbackRunner:
    """Asks users' functions for their moves during one batch of hands, step after step.

    `totals[seat, hand]` is empty outside a match.
    """

    def __init__(
        self, rules: Rules, players: int, seed: int, numbers: Array, blocks: Array, totals: Array
    ) -> None:
        self._players = players
        self._ranks = len(rules.ranks)
        self._blocks = blocks
        self._hands = len(numbers)
        self._totals = totals.tolist()
        self._common_fields = (dict(rules.values), players, rules)  # the last of every `View`
        self._random_stream = cache(lambda lane: RandomStream(seed, int(numbers[lane])))
        # The history so far: the turns by [hand], and the face-up ranks by [seat][hand].
        self._turns: list[tuple[Turn, ...]] = [()] * self._hands
        self._face_up: list[list[tuple[str, ...]]] = [[()] * self._hands for _ in range(players)]

    def ask(self, policy: CallbackPolicy, step: int) -> None:
        """Fill `on_top` and `on_drawn` with the function's moves at this step."""
        cards_by_position = own_cards(step // self._players, self._ranks)
        positions = _lane_values(self._blocks, "position", self._hands)
        drawn_ranks = _lane_values(self._blocks, "drawn", self._hands)
        common_fields = self._common_fields

        def choose(lane: int, own: OwnCards, card: str, drawn: bool, table: tuple[Any, ...]) -> int:
            # `tuple.__new__` is twice as quick as calling a named tuple's class.
            public = tuple.__new__(PublicInformation, (*table, drawn))
            view = TableView.of((*own, card, drawn, *common_fields), public)
            _, known, unknown = own
            codes, boundaries = _sampling_table(caller.ask(view), known, unknown, drawn)
            if not boundaries:
                return codes[0]
            bits = self._random_stream(lane).bits(0, CHOICE_PURPOSE, 2 * step + int(drawn))
            return codes[bisect(boundaries, bits / 2**64)]

        on_top = []
        on_drawn = []
        with policy.calling() as caller:
            for lane, table in enumerate(self._public_fields(step)):
                own = cards_by_position[positions[lane]]
                top = table[0]
                move = choose(lane, own, top, False, table)
                on_top.append(move)
                if move == DRAW:
                    move = choose(lane, own, RANKS[drawn_ranks[lane]], True, table)
                on_drawn.append(move)
        self._blocks["on_top"].flat[: self._hands] = on_top
        self._blocks["on_drawn"].flat[: self._hands] = on_drawn

    def _public_fields(self, step: int) -> Iterator[tuple[Any, ...]]:
        """Return the fields of each hand's `PublicInformation`, except the last."""
        self._read_history_up_to(step)
        seat = step % self._players
        opponents = zip(*self._face_up[seat + 1 :], *self._face_up[:seat])
        totals = zip(*self._totals[seat:], *self._totals[:seat]) if self._totals else repeat(None)
        tops = [RANKS[rank] for rank in _lane_values(self._blocks, "top", self._hands, step)]
        return zip(tops, repeat(seat + 1), self._turns, opponents, totals)

    def _read_history_up_to(self, step: int) -> None:
        for past_step in range(len(self._turns[0]), step):
            turns = read_turns(self._blocks, self._hands, past_step, self._players)
            self._turns = [(*earlier, turn) for earlier, turn in zip(self._turns, turns)]
            seat = past_step % self._players
            shown = [turn.shown for turn in turns]
            self._face_up[seat] = list(map(_with_card, self._face_up[seat], shown))
