"""A Seka table, ready to play any hand by its number."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...game.functions import Live
from ...game.logs import Record
from ...game.registry import Seated
from ..rules.hand import ENDLESS, stakes_of
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.tabulated import Play, Tabulated
from ..strategy.tree import Tree
from . import hands, lanes
from .asking import Questioner
from .compiled import HAND
from .graph import OUTCOMES, Graph, remember
from .layout import ENDING, FIGURES, STEP, Batch, Setup, Trail
from .lineup import Lineup, tree_of
from .memory import GraphMemory
from .outcomes import Outcomes
from .trails import read_trail

_TRAIL_HANDS, _TRAIL_STEPS = 1024, 16_384
_HANDS_SPACE, _RESULTS_SPACE, _PLACES_SPACE = Scratch(np.uint16), Scratch(np.uint32), Scratch(np.uint32)
_BLOCK_SPACE = Scratch(lanes.BLOCK)
_STEP_SPACE, _ENDING_SPACE, _ASKING_SPACE = Scratch(STEP), Scratch(ENDING), Scratch(np.int64)


@dataclass(frozen=True)
class Simulator(Seated[Rules, Play]):
    """`seated` gives the play in each seat. It and the stacks are one row for all the hands, or a row for each.

    Stacks of None are endless.
    """

    @cached_property
    def _first_alike(self) -> Array:
        """Seatings that differ only between like plays share a graph, and a live strategy's answers."""
        return np.array([self.plays.index(play) for play in self.plays])

    @cached_property
    def setup(self) -> Setup:
        ranking = ranking_of(self.rules)
        gap = ranking.deck.gap.bit_length() - 1 if ranking.deck.gap else len(ranking.deck.names)
        stakes, lineup = stakes_of(self.rules), Lineup.of(self.plays, ranking)
        return Setup(np.uint64(self.seed), len(ranking.deck.cards), gap, stakes, lineup, stakes.replays_ties or None)

    @cached_property
    def _tree(self) -> Tree | None:
        return tree if (tree := tree_of(self.plays)).size else None

    @cached_property
    def _questioner(self) -> Questioner | None:
        return Questioner(self.rules, self.plays) if any(isinstance(play, Live) for play in self.plays) else None

    def play(self, numbers: Array, seated: Array, stacks: Array | None = None) -> Outcomes:
        memory = GraphMemory.of(self.setup)
        batch = self._batch(memory, numbers, seated, stacks)
        plays = [self.plays[each] for each in seated] if seated.ndim == 1 else []
        repeats = bool(plays) and not any(isinstance(play, Tabulated) and play.picks_any_amount for play in plays)
        graph = memory.graph(batch.seated.tobytes() + batch.stacks.tobytes() if repeats else None)
        if not repeats:
            self._say_why_it_is_slow()
        missed = self._walk(graph, batch)
        own_rows = missed + np.uint32(batch.first_own)
        lessons = memory.lessons(graph, batch, len(missed))
        for trail, done in self._play_each(batch, missed[:lessons], wants_trail=True):
            remember(graph, memory.most_words, self.setup.lineup, batch, trail.steps, trail.endings[:done])
        for _ in self._play_each(batch, missed[lessons:], wants_trail=False):
            pass
        return Outcomes(batch.outcomes, batch.results, batch.hands, int(graph.used[OUTCOMES]), own_rows)

    def measure(self, stacks: Array | None, numbers: Array, seated: Array) -> tuple[Array, int]:
        return self.play(numbers, seated, stacks).net(), 0

    def _say_why_it_is_slow(self) -> None:
        for play in self.plays:
            if isinstance(play, Live):
                play.say_why_it_is_slow("reads the table, where amounts or stacks seldom repeat")

    def _batch(self, memory: GraphMemory, numbers: Array, seated: Array, stacks: Array | None) -> Batch:
        seated, count = np.atleast_2d(self._first_alike[seated]), len(numbers)
        chips = np.full(seated.shape, ENDLESS) if stacks is None else np.atleast_2d(stacks)
        outcomes = memory.outcomes(2 * self.players + len(FIGURES))
        return Batch(numbers, seated, chips, _HANDS_SPACE(self.players, count), _RESULTS_SPACE(count), *outcomes)

    def _walk(self, graph: Graph, batch: Batch) -> Array:
        """Deal the hands and settle those that the graph knows. Returns the places of the others."""
        missed = _PLACES_SPACE(len(batch.numbers) + 1)
        return missed[: lanes.walk(self.setup, graph, batch, _BLOCK_SPACE(1), missed)]

    def _play_each(self, batch: Batch, places: Array, wants_trail: bool) -> Iterator[tuple[Trail, int]]:
        """Play the hands at some places by the rules. Yields each trail that is kept, and how many hands it tells."""
        questioner = self._questioner
        story = _STEP_SPACE(_TRAIL_STEPS), _ENDING_SPACE(_TRAIL_HANDS), _ASKING_SPACE(_TRAIL_HANDS, HAND.itemsize // 8)
        trail = Trail(bool(wants_trail or questioner), *story)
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
        memory = GraphMemory.of(self.setup)
        batch = self._batch(memory, numbers, seated, stacks)
        places = self._walk(memory.graph(None), batch)
        records: dict[int, Record] = {}
        for trail, done in self._play_each(batch, places, wants_trail=True):
            records |= read_trail(self.rules, batch, trail, done)
        return [records[place] for place in range(len(numbers))]
