"""A Golf table, ready to play any hand by its number.

If every seat has a `PolicyTable`, one call of the kernel in hands.py plays any number of hands.
Otherwise hands are played a batch at a time. The kernel then stops at each turn of a reader
(readers/) or a user's function (callbacks.py), which writes its moves into the blocks.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.numba_ext.side_by_side import KernelCall
from ...engine.policy import PolicyTable, pack_policies
from ...game.callbacks import CallbackPolicy
from ...game.registry import BuiltTable
from ..rules.scoring import score_table
from ..rules.settings import DRAW, SLOTS, Rules
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.registry import AnyPolicy
from ..strategy.winner_tables import WinnerPolicy
from .block import BLOCK, MAX_NARROW_DECK, WIDE_BLOCK
from .callbacks import CallbackRunner
from .card_codes import encode_blocks
from .hands import CALLER_DECIDES, DEALING, Outcome, Segment, Setup, play
from .readers import expert, winner
from .readers.observation import TurnContext
from .readers.races import MatchState

# Hands played together when the kernel stops during a hand. With fewer, a reader would use each row
# of its tables too seldom to keep it in the processor's cache.
HANDS_PER_BATCH = 16 * LANES
NO_MATCH = MatchState(np.zeros((0, 0), np.int32), 0, 0)

# Takes the place of `Simulator.play` for a caller that wants to see the hands, as a log does.
HandPlayer = Callable[[Array, Array, MatchState], Outcome]

_GRAIN = 4 * LANES  # hands

# Packed in place of a strategy that is not a table, so that the others keep their numbers.
_PLACEHOLDER = PolicyTable.deterministic(np.zeros(1, np.uint8))

_SCORES_SPACE = Scratch(np.int32)
_SHARERS_SPACE = Scratch(np.uint8)
_BATCH_SCORES_SPACE = Scratch(np.int32)
_BATCH_SHARERS_SPACE = Scratch(np.uint8)
_BLOCK_SPACE = Scratch(BLOCK)
_WIDE_BLOCK_SPACE = Scratch(WIDE_BLOCK)


class Simulator(BuiltTable[Rules, AnyPolicy]):
    """Plays numbered hands. A `lineup` gives each seat's strategy, as an index into `policies`."""

    @cached_property
    def setup(self) -> Setup:
        """The table as the kernel reads it."""
        tables = [
            policy if isinstance(policy, PolicyTable) else _PLACEHOLDER for policy in self.policies
        ]
        return Setup(
            seed=np.uint64(self.seed),
            deck_size=self.rules.card_count(self.players),
            jokers=self.rules.joker_count(self.players),
            peek=self.rules.peek,
            forget=self.rules.forget,
            score_table=score_table(self.rules.for_strategies()),
            policies=pack_policies(tables, np.uint8),
        )

    @cached_property
    def _rank_counts(self) -> Array:
        return np.array(self.rules.rank_counts(self.players), float)

    @cached_property
    def has_short_stock(self) -> bool:
        """Whether the stock would run out if every player drew on every turn."""
        return self.rules.stock(self.players) < SLOTS * self.players

    def reads_totals(self, lineup: Array) -> bool:
        """Return whether any of these strategies may look at a match's totals."""
        return any(isinstance(self.policies[i], WinnerPolicy | CallbackPolicy) for i in lineup)

    @property
    def is_callback(self) -> bool:
        """Whether any strategy is a user's function that is called during play."""
        return any(isinstance(policy, CallbackPolicy) for policy in self.policies)

    @property
    def grain(self) -> int:
        """A number of hands that take well under a second, as the runner's smallest chunk."""
        return 2 * _GRAIN // self.players if self.is_callback else _GRAIN

    def blocks(self, hands: int) -> Array:
        """Return this thread's blocks, with a lane for each hand. They are not cleared."""
        space = _BLOCK_SPACE if self.setup.deck_size <= MAX_NARROW_DECK else _WIDE_BLOCK_SPACE
        return space(-(-hands // LANES))

    def play(
        self,
        numbers: Array,
        lineup: Array,
        match: MatchState = NO_MATCH,
        cards: Array | None = None,
    ) -> Outcome:
        """Deal and play the hands with these numbers, and return their outcome.

        If `cards` is given, it is filled as card_codes.py describes.
        """
        shape = (self.players, len(numbers))
        outcome = Outcome(_SCORES_SPACE(*shape), _SHARERS_SPACE(*shape))
        if all(isinstance(self.policies[i], PolicyTable) for i in lineup):
            whole_hands = Segment(numbers, self.blocks(1), DEALING, SLOTS * self.players)
            self._run_kernel(lineup, whole_hands, outcome, cards)
            return outcome
        for first in range(0, len(numbers), HANDS_PER_BATCH):
            batch = slice(first, first + HANDS_PER_BATCH)
            batch_match = match._replace(totals=np.ascontiguousarray(match.totals[:, batch]))
            scores, sharers = self.play_on(numbers[batch], lineup, batch_match)
            outcome.scores[:, batch] = scores
            outcome.sharers[:, batch] = sharers
            if cards is not None:
                encode_blocks(self.blocks(scores.shape[1]), cards, first)
        return outcome

    def play_on(
        self,
        numbers: Array,
        lineup: Array,
        match: MatchState,
        start: int = DEALING,
        first_move: int | None = None,
    ) -> Outcome:
        """Play one batch of hands to the end, from the step `start` at which `blocks` stand.

        `first_move` is a move code that replaces the choice of the reader at that step. If it is
        DRAW, the reader still chooses the reply.
        """
        hands = len(numbers)
        blocks = self.blocks(hands)
        shape = (self.players, hands)
        outcome = Outcome(_BATCH_SCORES_SPACE(*shape), _BATCH_SHARERS_SPACE(*shape))
        policies = [self.policies[i] for i in lineup]
        is_table = [isinstance(policy, PolicyTable) for policy in policies]
        kernel_lineup = np.where(is_table, lineup, CALLER_DECIDES)
        callbacks = None
        reached = start
        end = SLOTS * self.players
        for step in range(max(start, 0), end):
            policy = policies[step % self.players]
            if isinstance(policy, PolicyTable):
                continue
            self._run_kernel(kernel_lineup, Segment(numbers, blocks, reached, step), outcome)
            reached = step
            is_forced = step == start and first_move is not None
            if isinstance(policy, CallbackPolicy):
                callbacks = callbacks or CallbackRunner(
                    self.rules, self.players, self.seed, numbers, blocks, match.totals
                )
                callbacks.ask(policy, step)
            elif not is_forced or first_move == DRAW:
                self.ask_reader(policy, blocks, hands, step, match)
            if is_forced:
                blocks["on_top"] = first_move
        self._run_kernel(kernel_lineup, Segment(numbers, blocks, reached, end), outcome)
        return outcome

    def kernel_calls(self, match: MatchState = NO_MATCH) -> list[KernelCall]:
        """Return the calls of kernels that `play` will make."""
        blocks = self.blocks(1)
        lineup = np.arange(self.players)
        segment = Segment(np.arange(1), blocks, DEALING, 0)
        outcome = Outcome(_SCORES_SPACE(self.players, 1), _SHARERS_SPACE(self.players, 1))
        arguments = (self.setup, self.has_short_stock or None, lineup, segment, outcome, None)
        calls = [KernelCall(play, arguments)]
        context = TurnContext(self.players, 0, self._rank_counts, self.rules.peek)
        for policy in {type(policy): policy for policy in self.policies}.values():
            if isinstance(policy, ExpertPolicy):
                calls += expert.kernel_calls(policy, blocks, context)
            elif isinstance(policy, WinnerPolicy):
                calls += winner.kernel_calls(policy, match, blocks, context)
        return calls

    def _run_kernel(
        self, lineup: Array, segment: Segment, outcome: Outcome, cards: Array | None = None
    ) -> None:
        play(self.setup, self.has_short_stock or None, lineup, segment, outcome, cards)

    def ask_reader(
        self,
        policy: ExpertPolicy | WinnerPolicy,
        blocks: Array,
        hands: int,
        step: int,
        match: MatchState,
    ) -> None:
        """Fill `on_top` and `on_drawn` of the first `hands` lanes with a reader's moves."""
        context = TurnContext(self.players, step, self._rank_counts, self.rules.peek)
        if isinstance(policy, ExpertPolicy):
            expert.decide(policy, blocks, hands, context)
        else:
            winner.decide(policy, match, blocks, hands, context)
