"""A Seka table, ready to play any hand by its number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.side_by_side import KernelCall
from ...game.callbacks import CallbackPolicy
from ...game.registry import BuiltTable
from ..rules.hand import UNLIMITED_CHIPS, betting_rules_of
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.lineup import Lineup
from ..strategy.tabular import AnyPolicy, TabularPolicy
from .buffers import NO_OUTCOME, Batch, Setup, outcome_width
from .by_rules import RulesPlayer
from .dealing import deal, dealing_call
from .graph import graph_calls, play_with_graph
from .heads_up_lookup import HeadsUpLookup
from .outcomes import Outcomes
from .traces import read_trace

_HANDS_SPACE = Scratch(np.uint16)
_ROWS_SPACE = Scratch(np.uint32)
_OUTCOMES_SPACE = Scratch(np.int32)


@dataclass(frozen=True)
class Simulator(BuiltTable[Rules, AnyPolicy]):
    """Plays batches of hands, in the quickest way that the table allows.

    In every method, `numbers` are the hands' numbers, and `seated` gives each seat an index into
    `policies`. `seated` and `stacks` are [seat] for all the hands, or else [hand, seat], where a
    table that is not full ends in stacks of 0. With stacks of None, chips are unlimited.
    """

    @cached_property
    def setup(self) -> Setup:
        """The rules, the seed and the strategies, as kernels read them."""
        ranking = ranking_of(self.rules)
        deck = ranking.deck
        betting_rules = betting_rules_of(self.rules)
        return Setup(
            seed=np.uint64(self.seed),
            deck_size=len(deck.cards),
            gap=deck.gap.bit_length() - 1 if deck.gap else len(deck.names),
            betting_rules=betting_rules,
            lineup=Lineup.of(self.policies, ranking),
            replays=betting_rules.replays_ties or None,
        )

    def play(self, numbers: Array, seated: Array, stacks: Array | None = None) -> Outcomes:
        """Play some hands. The outcomes are valid until this thread plays again."""
        batch = self._new_batch(numbers, seated, stacks)
        is_one_table = seated.ndim == 1
        if is_one_table and self._is_settled_by_the_deal:
            return self._look_up(batch)
        if self._positions_repeat(seated, is_one_table):
            return play_with_graph(self, self._by_rules, batch, is_one_table)
        for policy in self.policies:
            if isinstance(policy, CallbackPolicy):
                policy.warn_of_slowness("reads the table, where amounts or stacks seldom repeat")
        return self._play_each_hand(batch)

    def play_by_rules(self, numbers: Array, seated: Array, stacks: Array | None = None) -> Outcomes:
        """Return what `play` does, without the graph, which a short run would only compile."""
        return self._play_each_hand(self._new_batch(numbers, seated, stacks))

    def _play_each_hand(self, batch: Batch) -> Outcomes:
        deal(self.setup, batch)
        batch.row_of[:] = NO_OUTCOME
        self._by_rules.play_remaining(batch)
        return Outcomes.of(batch, shared_rows=batch.first_own_row)

    def traced_steps(
        self, numbers: Array, seated: Array, stacks: Array | None = None
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Play some hands with no callback policy, and yield their steps, some hands at a time.

        Each item is an array of `buffers.STEP`, which is valid until the next item, and for each
        step its hand's number and the cards that its seat had in the first deal.
        """
        batch = self._new_batch(numbers, seated, stacks)
        deal(self.setup, batch)
        for trace, done in self._by_rules.play_traced(batch, np.arange(len(numbers))):
            endings = trace.endings[:done]
            steps = trace.steps[: endings["steps_end"][-1]]
            indices = np.repeat(endings["index"], np.diff(endings["steps_end"], prepend=0))
            yield steps, numbers[indices], batch.hands[steps["seat"], indices]

    def kernel_calls(self, is_one_table: bool) -> list[KernelCall]:
        """Return the calls that `play` will make of the kernels that are slowest to compile."""
        seated = np.arange(self.players) % len(self.policies)
        batch = self._new_batch(np.arange(1), seated, None)
        calls = [self._by_rules.kernel_call(batch)]
        is_looked_up = is_one_table and self._is_settled_by_the_deal
        if not is_looked_up and self._positions_repeat(seated, is_one_table):
            calls += graph_calls(self, self._by_rules, batch, is_one_table)
        return [*calls, dealing_call(self.setup, batch)]

    def measure(self, stacks: Array | None, numbers: Array, seated: Array) -> tuple[Array, int]:
        """Return, for `compare`, the nets by [seat, hand] and the hands cut short: always 0."""
        return self.play(numbers, seated, stacks).net(), 0

    def json_members(self, numbers: Array, seated: Array, stacks: Array | None = None) -> list[str]:
        """Play some hands by the rules, and return each one's JSON in a log, from `,"dealt"` on."""
        batch = self._new_batch(numbers, seated, stacks)
        deal(self.setup, batch)
        texts: dict[int, str] = {}
        for trace, done in self._by_rules.play_traced(batch, np.arange(len(numbers))):
            texts |= read_trace(self.rules, batch, trace, done)
        return [texts[index] for index in range(len(numbers))]

    @cached_property
    def _by_rules(self) -> RulesPlayer:
        return RulesPlayer(self.rules, self.policies, self.setup)

    @cached_property
    def _first_alike(self) -> Array:
        """For each policy, the index of the first that is the same.

        Seatings that differ only between such policies then share a graph, and callback answers.
        """
        return np.array([self.policies.index(policy) for policy in self.policies])

    @cached_property
    def _picks_any_amount(self) -> Array:
        """For each policy, whether it ever bets a random amount."""
        return np.array(
            [
                isinstance(policy, TabularPolicy) and policy.picks_any_amount
                for policy in self.policies
            ]
        )

    @cached_property
    def _is_settled_by_the_deal(self) -> bool:
        """Whether the table is heads-up, and nothing after the deal is left to chance."""
        has_chance = self._by_rules.has_draws_or_shows or self._picks_any_amount.any()
        return self.players == 2 and not (has_chance or self.setup.replays)

    @cached_property
    def _lookups(self) -> dict[bytes, HeadsUpLookup]:
        """The heads-up tables built so far, by seating and stacks."""
        return {}

    def _positions_repeat(self, seated: Array, is_one_table: bool) -> bool:
        """Return whether hands reach the same positions often enough for the graph to pay."""
        if is_one_table:
            return not self._picks_any_amount[seated].any()
        # Here stacks differ from hand to hand, and a callback policy sees its stack.
        return not (self._by_rules.has_callbacks or self._picks_any_amount.any())

    def _look_up(self, batch: Batch) -> Outcomes:
        table = batch.seated.tobytes() + batch.stacks.tobytes()
        lookups = self._lookups
        if table not in lookups:
            lookups[table] = HeadsUpLookup.of(self._by_rules, batch)
        deal(self.setup, batch)
        return lookups[table].look_up(batch)

    def _new_batch(self, numbers: Array, seated: Array, stacks: Array | None) -> Batch:
        """Return a batch in this thread's working memory, with its cards still to be dealt."""
        strategies = np.atleast_2d(seated)
        if not self._first_alike.any():  # all play alike, so one row serves for every seating
            strategies = strategies[:1]
        strategies = self._first_alike.take(strategies)
        if stacks is None:
            stacks = np.full(strategies.shape, UNLIMITED_CHIPS)
        first_own_row = NO_OUTCOME + 1
        return Batch(
            numbers=numbers,
            seated=strategies,
            stacks=np.atleast_2d(stacks),
            hands=_HANDS_SPACE(self.players, len(numbers)),
            row_of=_ROWS_SPACE(len(numbers)),
            outcomes=_OUTCOMES_SPACE(first_own_row + len(numbers), outcome_width(self.players)),
            first_own_row=first_own_row,
        )
