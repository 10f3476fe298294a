"""A Golf table, ready to play any hand by its number."""

from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.policy import PolicyTable, pack_policies
from ...engine.random_stream import RandomStream
from ...game.callbacks import CallbackPolicy
from ...game.checking import Record
from ...game.registry import BuiltTable
from ..rules.scoring import score_table
from ..rules.settings import DRAW, RANKS, SLOTS, Rules
from ..rules.start import forgotten_slots
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.registry import AnyPolicy
from ..strategy.winner_tables import WinnerPolicy
from . import hands as kernel
from .block import BLOCK, WIDE_BLOCK
from .callbacks import CallbackRunner, read_turns
from .hands import Outcome, Stretch
from .readers import expert, winner
from .readers.observation import TurnContext
from .readers.planning import WORKSPACE
from .readers.winner import MatchState

HANDS_PER_BATCH = 4 * LANES  # hands played together where Python has a part in each turn
NO_MATCH = MatchState(np.zeros((0, 0), np.int32), 0, 0)

_UNUSED = PolicyTable.deterministic(np.zeros(1, np.uint8))  # holds a place among the tables

_SCORES_SPACE, _GROUP_SCORES_SPACE = Scratch(np.int32), Scratch(np.int32)
_SHARERS_SPACE, _GROUP_SHARERS_SPACE = Scratch(np.uint8), Scratch(np.uint8)
_BLOCK_SPACE, _WIDE_BLOCK_SPACE = Scratch(BLOCK), Scratch(WIDE_BLOCK)
_NOTES_SPACE = Scratch(WORKSPACE)


class Simulator(BuiltTable[Rules, AnyPolicy]):
    @cached_property
    def setup(self) -> kernel.Setup:
        return kernel.Setup(
            np.uint64(self.seed),
            len(RANKS) * self.rules.copies(self.players),
            self.rules.peek,
            self.rules.forget,
            score_table(self.rules.for_strategies()),
            pack_policies(
                [play if isinstance(play, PolicyTable) else _UNUSED for play in self.policies],
                np.uint8,
            ),
        )

    @property
    def has_short_stock(self) -> bool:
        return self.rules.stock(self.players) < SLOTS * self.players

    def reads_totals(self, lineup: Array) -> bool:
        return any(
            isinstance(self.policies[each], WinnerPolicy | CallbackPolicy) for each in lineup
        )

    @property
    def is_callback(self) -> bool:
        return any(isinstance(play, CallbackPolicy) for play in self.policies)

    @property
    def grain(self) -> int:
        """Hands that take well under a second."""
        return 2 * HANDS_PER_BATCH // self.players if self.is_callback else HANDS_PER_BATCH

    def blocks(self, hands: int) -> Array:
        return (_BLOCK_SPACE if self.setup.cards <= 256 else _WIDE_BLOCK_SPACE)(-(-hands // LANES))

    def play(self, numbers: Array, lineup: Array, match: MatchState = NO_MATCH) -> Outcome:
        shape = (self.players, len(numbers))
        outcome = Outcome(_SCORES_SPACE(*shape), _SHARERS_SPACE(*shape))
        if all(isinstance(self.policies[each], PolicyTable) for each in lineup):
            self._advance(
                lineup,
                Stretch(numbers, self.blocks(1), kernel.DEALING, SLOTS * self.players),
                outcome,
            )
            return outcome
        for first in range(0, len(numbers), HANDS_PER_BATCH):
            part = slice(first, first + HANDS_PER_BATCH)
            standing = match._replace(totals=np.ascontiguousarray(match.totals[:, part]))
            outcome.scores[:, part], outcome.sharers[:, part] = self.play_on(
                numbers[part], lineup, standing
            )
        return outcome

    def play_on(
        self,
        numbers: Array,
        lineup: Array,
        match: MatchState,
        start: int = kernel.DEALING,
        opening: int | None = None,
    ) -> Outcome:
        """Play a group of hands from the step at which `blocks` stand. `opening` is the code of that step's move."""
        shape, blocks, end = (
            (self.players, len(numbers)),
            self.blocks(len(numbers)),
            SLOTS * self.players,
        )
        outcome = Outcome(_GROUP_SCORES_SPACE(*shape), _GROUP_SHARERS_SPACE(*shape))
        plays = [self.policies[each] for each in lineup]
        tables = np.where([isinstance(play, PolicyTable) for play in plays], lineup, kernel.ASKED)
        questions, opens = None, start
        for step in range(max(start, 0), end):
            if isinstance(play := plays[step % self.players], PolicyTable):
                continue
            self._advance(tables, Stretch(numbers, blocks, start, step), outcome)
            start = step
            if isinstance(play, CallbackPolicy):
                questions = questions or CallbackRunner(
                    self.rules, self.players, self.seed, numbers, blocks, match.totals
                )
                questions.ask(play, step)
            elif step != opens or opening in (None, DRAW):
                self.read(play, blocks, len(numbers), step, match)
            if step == opens and opening is not None:
                blocks["on_top"] = opening
        self._advance(tables, Stretch(numbers, blocks, start, end), outcome)
        return outcome

    def _advance(self, lineup: Array, stretch: Stretch, outcome: Outcome) -> None:
        kernel.play(self.setup, self.has_short_stock or None, lineup, stretch, outcome)

    def read(
        self,
        play: ExpertPolicy | WinnerPolicy,
        blocks: Array,
        hands: int,
        step: int,
        match: MatchState,
    ) -> None:
        """Put a reader's moves in the blocks."""
        moment = TurnContext(self.players, step, self.rules.copies(self.players), self.rules.peek)
        if isinstance(play, ExpertPolicy):
            expert.decide(play, blocks, hands, moment, _NOTES_SPACE(1))
        else:
            winner.decide(play, match, blocks, hands, moment, _NOTES_SPACE(1))

    def measure(self, numbers: Array, lineup: Array) -> tuple[Array, int]:
        return self.play(numbers, lineup).scores, 0

    def records(
        self, numbers: Array, lineup: Array, match: MatchState = NO_MATCH, final: bool = False
    ) -> list[Record]:
        """Up to LANES hands as the log writes them. `final` adds each seat's cards at the end."""
        hands, players, blocks = len(numbers), self.players, self.blocks(1)
        scores = self.play(numbers, lineup, match).scores.T.tolist()
        turns = zip(*(read_turns(blocks, hands, step, players) for step in range(SLOTS * players)))
        ranks = (
            np.array(list(RANKS))
            .take(blocks["ranks"][0, : SLOTS * players, :hands].T)
            .reshape(hands, -1, SLOTS)
        )
        records, rules = [], self.rules.for_logs()
        for number, dealt, told, points in zip(numbers.tolist(), ranks.tolist(), turns, scores):
            record = {
                "dealt": dealt,
                "top": told[0].top,
                "moves": [turn.logged for turn in told],
                "scores": points,
            }
            if self.rules.forget:
                record["forgot"] = list(
                    map(list, forgotten_slots(RandomStream(self.seed, number), players, self.rules))
                )
            if final:
                record["final"] = cards = [list(hand) for hand in dealt]
                for turn in told:
                    cards[turn.seat - 1][turn.slot - 1] = turn.shown
            records.append(record | rules)
        return records
