"""A Golf table, ready to play any hand by its number."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.policy import Policy, pack
from ...game.logs import Record
from ...game.registry import Seated
from ..rules.scoring import score_table
from ..rules.settings import KEEP, MOVES, RANKS, REJECT, SLOTS, Rules
from ..strategy.expert import NO_MODEL, Expert
from ..strategy.registry import Play
from . import hands as kernel
from .block import BLOCK, NOTES

_UNUSED = Policy.sure(np.zeros(1, np.uint8))  # holds an expert's place among the tables

_SCORES_SPACE = Scratch(np.int32)
_SHARERS_SPACE = Scratch(np.uint8)
_BLOCK_SPACE = Scratch(BLOCK)
_NOTES_SPACE = Scratch(NOTES)


class Outcome(NamedTuple):
    """Indexed [seat, hand]. Valid until this thread plays again."""

    scores: Array
    sharers: Array  # how many shared the win, or 0 for a loser


class Simulator(Seated[Rules, Play]):
    @cached_property
    def setup(self) -> kernel.Setup:
        plays = self.plays
        return kernel.Setup(
            np.uint64(self.seed),
            len(RANKS) * self.rules.copies(self.players),
            self.rules.peek,
            self.rules.forget,
            score_table(self.rules.for_strategies()),
            pack([play if isinstance(play, Policy) else _UNUSED for play in plays], np.uint8),
            np.array([play.spite if isinstance(play, Expert) else -1.0 for play in plays]),
            next((play.model for play in plays if isinstance(play, Expert)), NO_MODEL),
        )

    def play(self, numbers: Array, lineup: Array) -> Outcome:
        shape = (self.players, len(numbers))
        outcome = Outcome(_SCORES_SPACE(*shape), _SHARERS_SPACE(*shape))
        kernel.play(self.setup, lineup, numbers, _BLOCK_SPACE(1), _NOTES_SPACE(1), *outcome)
        return outcome

    def measure(self, numbers: Array, lineup: Array) -> tuple[Array, int]:
        return self.play(numbers, lineup).scores, 0

    def records(self, numbers: Array, lineup: Array) -> list[Record]:
        """Each hand as the log writes it."""
        records = []
        for first in range(0, len(numbers), LANES):
            scores = self.play(numbers[first : first + LANES], lineup).scores
            block, steps = _BLOCK_SPACE(1)[0], SLOTS * self.players
            history = [block[name][: steps + 1, : scores.shape[1]].T.tolist() for name in _HISTORY]
            records += [_record(*hand) for hand in zip(scores.T.tolist(), *history)]
        return records


_HISTORY = ("ranks", "top", "move", "slot", "shown")


def _record(
    scores: list[int], ranks: list[int], tops: list[int], moves: list[int], slots: list[int], shown: list[int]
) -> Record:
    players = len(scores)
    told = []
    for step in range(SLOTS * players):
        move: Record = {"seat": step % players + 1, "move": MOVES[moves[step]]}
        if moves[step] in (KEEP, REJECT):
            move["drawn"] = RANKS[shown[step] if moves[step] == KEEP else tops[step + 1]]
        move["slot"] = slots[step] + 1
        told.append(move)
    dealt = [[RANKS[rank] for rank in ranks[SLOTS * seat : SLOTS * (seat + 1)]] for seat in range(players)]
    return {"dealt": dealt, "top": RANKS[tops[0]], "moves": told, "scores": scores}
