"""A Seka table, ready to play any hand by its number."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...game.callbacks import CallbackPolicy
from ...game.checking import Record
from ...game.registry import BuiltTable
from ..rules.hand import UNLIMITED_CHIPS, betting_rules_of
from ..rules.scoring import ranking_of
from ..rules.settings import MAX_REPLAYS, Rules
from ..strategy.compiled_rules import HAND_RECORD
from ..strategy.lineup import Lineup, joined_trees
from ..strategy.tabular import AnyPolicy, TabularPolicy
from ..strategy.tree import BettingTree
from . import hands
from .buffers import DEAL, ENDING, STEP, Batch, Setup, Trace, outcome_width
from .callbacks import CallbackRunner
from .graph.memory import GraphMemory
from .graph.nodes import NO_ROOT, add_to_graph, roots_by_seating
from .graph.walker import Walker, forget_short_hands
from .heads_up_lookup import HeadsUpLookup
from .outcomes import Outcomes
from .traces import read_trace

_EACH_ITS_OWN = b""  # the name of the graph of hands that each have their own line-up and stacks
_TRAIL_HANDS, _TRAIL_STEPS = 1024, 16_384
_HANDS_SPACE, _RESULTS_SPACE, _STACKS_SPACE = (
    Scratch(np.uint16),
    Scratch(np.uint32),
    Scratch(np.int64),
)
_STEP_SPACE, _ENDING_SPACE, _ASKING_SPACE = Scratch(STEP), Scratch(ENDING), Scratch(np.int64)
_DEAL_SPACE = Scratch(DEAL)


@dataclass(frozen=True)
class Simulator(BuiltTable[Rules, AnyPolicy]):
    """`seated` gives the play in each seat. It and the stacks are one row for all the hands, or a row for each.

    Stacks of None are endless.
    """

    @cached_property
    def _first_alike(self) -> Array:
        """Seatings that differ only between like plays share a graph, and a live strategy's answers."""
        return np.array([self.policies.index(play) for play in self.policies])

    @cached_property
    def setup(self) -> Setup:
        ranking = ranking_of(self.rules)
        gap = ranking.deck.gap.bit_length() - 1 if ranking.deck.gap else len(ranking.deck.names)
        stakes, lineup = betting_rules_of(self.rules), Lineup.of(self.policies, ranking)
        return Setup(
            np.uint64(self.seed),
            len(ranking.deck.cards),
            gap,
            stakes,
            lineup,
            stakes.replays_ties or None,
        )

    @cached_property
    def _tree(self) -> BettingTree | None:
        return tree if (tree := joined_trees(self.policies)).size else None

    @cached_property
    def _questioner(self) -> CallbackRunner | None:
        return (
            CallbackRunner(self.rules, self.policies)
            if any(isinstance(play, CallbackPolicy) for play in self.policies)
            else None
        )

    @cached_property
    def _walker(self) -> Walker:
        players, has_shows = self.setup.lineup.players, self.rules.showdown == "pairwise"
        may_draw = (
            players["is_callback"]
            | players["nodes"]
            | (players["width"] > 1)
            | (players["blind"] % 1).any(axis=1)
        )
        return Walker(self.setup, bool(has_shows or may_draw.any()) or None)

    @cached_property
    def _picks_any_amount(self) -> Array:
        return np.array(
            [isinstance(play, TabularPolicy) and play.picks_any_amount for play in self.policies]
        )

    @cached_property
    def _pairs(self) -> dict[bytes, HeadsUpLookup] | None:
        """By line-up and stacks, if the deal settles each hand."""
        is_settled = not (
            self._walker.branches or self.setup.replays or self._picks_any_amount.any()
        )
        return {} if is_settled and self.players == 2 else None

    @cached_property
    def _spare_chips(self) -> int:
        """With more than these left, every strategy here plays as it does with endless chips."""
        return joined_trees(self.policies).deep_stack

    def play(self, numbers: Array, seated: Array, stacks: Array | None = None) -> Outcomes:
        """By the graph as far as it knows, and otherwise by the rules."""
        memory = GraphMemory.of(self.setup)
        batch = self._batch(memory, numbers, seated, stacks)
        name = (
            batch.seated.tobytes() + batch.stacks.tobytes() if seated.ndim == 1 else _EACH_ITS_OWN
        )
        if seated.ndim == 1 and self._pairs is not None:
            if name not in self._pairs:
                self._pairs[name] = HeadsUpLookup.of(
                    self.setup.lineup.seen, batch, self._play_the_rest
                )
            self._walker.deal(batch)
            return self._pairs[name].look_up(batch)
        if seated.ndim == 1:
            repeats = not self._picks_any_amount[seated].any()
        else:  # a live strategy sees its stack
            repeats = not (self._questioner or self._picks_any_amount.any())
        if not repeats:
            self._say_why_it_is_slow()
        if repeats and memory.root(name) != NO_ROOT:
            self._walk_and_learn(memory, name, batch)
        else:
            self._walker.deal(batch)
            batch.results[:] = 0
        self._play_the_rest(batch)
        own_rows = batch.results.take(np.flatnonzero(batch.results >= batch.first_own))
        return Outcomes(batch.outcomes, batch.results, batch.hands, memory.outcomes_used, own_rows)

    def _walk_and_learn(self, memory: GraphMemory, name: bytes, batch: Batch) -> None:
        """A hand that leaves everybody some chips goes as it would with endless ones.

        So where stacks change, or would tell replays apart, the graph learns with endless chips, and the stacks are
        checked afterwards. A live strategy may heed its stack, and what went before a replay.
        """
        stacks, is_endless = batch.stacks, batch.stacks[0, 0] == UNLIMITED_CHIPS
        is_deep = (
            self.setup.replays and stacks[0].min() > 2 * self.rules.largest_bet + self._spare_chips
        )
        checks_after = not (is_endless or self._questioner) and (name == _EACH_ITS_OWN or is_deep)
        # Few stacks last through a second replay.
        graph = memory.graph(
            replays=1 if checks_after else MAX_REPLAYS if is_endless and not self._questioner else 0
        )
        roots = np.full(len(stacks), memory.root(name), np.uint32)
        if name == _EACH_ITS_OWN:
            roots_by_seating(graph, batch, roots)
        missed = self._walker.walk(graph, roots, batch)
        if len(lessons := missed[: memory.lessons(name, batch, len(missed))]):
            if checks_after:
                rows, stacks = lessons * (len(stacks) > 1), _STACKS_SPACE(*stacks.shape)
                stacks[rows] = UNLIMITED_CHIPS * (batch.stacks[rows] > 0)
            for trail, done in self._play_each(
                batch._replace(stacks=stacks), lessons, wants_trail=True
            ):
                deals = trail.deals[: trail.endings["deals"][done - 1]]
                add_to_graph(graph, self.setup.lineup, batch, roots, trail.steps, deals)
        if checks_after:
            forget_short_hands(graph, batch, batch.stacks.min(), self._spare_chips)

    def measure(self, stacks: Array | None, numbers: Array, seated: Array) -> tuple[Array, int]:
        return self.play(numbers, seated, stacks).net(), 0

    def _say_why_it_is_slow(self) -> None:
        for play in self.policies:
            if isinstance(play, CallbackPolicy):
                play.warn_of_slowness("reads the table, where amounts or stacks seldom repeat")

    def _batch(
        self, memory: GraphMemory, numbers: Array, seated: Array, stacks: Array | None
    ) -> Batch:
        seated, count = np.atleast_2d(self._first_alike.take(seated)), len(numbers)
        chips = np.full(seated.shape, UNLIMITED_CHIPS) if stacks is None else np.atleast_2d(stacks)
        outcomes = memory.outcomes(outcome_width(self.players))
        return Batch(
            numbers,
            seated,
            chips,
            _HANDS_SPACE(self.players, count),
            _RESULTS_SPACE(count),
            *outcomes,
        )

    def _play_the_rest(self, batch: Batch) -> None:
        for _ in self._play_each(batch, np.flatnonzero(batch.results == 0), wants_trail=False):
            pass

    def _play_each(
        self, batch: Batch, places: Array, wants_trail: bool
    ) -> Iterator[tuple[Trace, int]]:
        """Play the hands at some places by the rules. Yields each trail that is kept, and how many hands it tells."""
        questioner = self._questioner
        story = (
            _STEP_SPACE(_TRAIL_STEPS),
            _ENDING_SPACE(_TRAIL_HANDS),
            _ASKING_SPACE(_TRAIL_HANDS, HAND_RECORD.itemsize // 8),
        )
        trail = Trace(
            bool(wants_trail or questioner), *story, _DEAL_SPACE(_TRAIL_HANDS * (MAX_REPLAYS + 1))
        )
        while len(places):
            with questioner.lock if questioner else nullcontext():
                answers = questioner.answers if questioner else None
                done = hands.play(self.setup, answers, self._tree, batch, places, trail)
                endings = trail.endings[: done * trail.is_kept]
                again = endings["place"][endings["question"] != 0]
                if questioner and len(again):
                    questioner.answer(trail, done)
            if trail.is_kept:
                yield trail, done
            places = places[done - len(again) :]
            places[: len(again)] = again

    def records(self, numbers: Array, seated: Array, stacks: Array | None = None) -> list[Record]:
        """Each hand as the log writes it."""
        batch = self._batch(GraphMemory.of(self.setup), numbers, seated, stacks)
        self._walker.deal(batch)
        records: dict[int, Record] = {}
        for trail, done in self._play_each(batch, np.arange(len(numbers)), wants_trail=True):
            records |= read_trace(self.rules, batch, trail, done)
        return [records[place] for place in range(len(numbers))]
