"""A batch's way through the graph: its first deals, then its replays, and last whether its stacks were deep enough."""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.numba_ext.jit import scalar_kernel, u64
from ..buffers import Batch, Setup
from . import lanes
from .nodes import Graph

_BLOCK_SPACE, _KEYS_SPACE = Scratch(lanes.BLOCK), Scratch(np.uint64)
_REPLAY_SPACE, _LIST_SPACE = Scratch(np.uint16), Scratch(np.int64)


class Walker(NamedTuple):
    setup: Setup
    branches: (
        bool | None
    )  # None if the graph can have only turns and ends, so that the rest is not compiled

    def deal(self, batch: Batch, replay: int = 0) -> Array:
        """Fill in the batch's `hands`. Returns their keys, if a walk has draws to make."""
        keys = _KEYS_SPACE(len(batch.numbers) if self.branches else 0)
        lanes.deal(self.setup, replay, batch.numbers, keys, batch.hands, _BLOCK_SPACE(1))
        return keys

    def walk(self, graph: Graph, roots: Array, batch: Batch) -> Array:
        """Deal the hands and fill in their `results`, or 0. Returns the places of those that the graph could learn.

        A replay is a walk from another root, and its outcome is added to that of the deals before it.
        """
        self._walk_deal(graph, roots, batch, 0)
        places, replay = _tied(graph, batch.results) if self.setup.replays else np.arange(0), 1
        results = batch.results.take(places)
        while len(places) and replay <= graph.replays:
            seated = batch.seated.take(places, axis=0) if len(batch.seated) > 1 else batch.seated
            hands = _REPLAY_SPACE(len(batch.hands), len(places))
            again = batch._replace(
                numbers=batch.numbers.take(places), seated=seated, hands=hands, results=results
            )
            self._walk_deal(graph, graph.sequels.take(results), again, replay)
            _add_replays(batch, places, results)
            tied = _tied(graph, results)
            places, results, replay = places.take(tied), results.take(tied), replay + 1
        missed = np.flatnonzero(batch.results == 0)
        batch.results[places] = 0
        return missed

    def _walk_deal(self, graph: Graph, roots: Array, batch: Batch, replay: int) -> None:
        route = lanes.Route(graph.words, roots, self.deal(batch, replay), replay)
        lanes.walk(self.setup.lineup, self.branches, route, batch, _BLOCK_SPACE(1))


def _tied(graph: Graph, results: Array) -> Array:
    """Which of some results a replay follows."""
    tied = _LIST_SPACE(len(results))
    return tied[: _list_tied(graph.sequels, results, tied)].copy()


@scalar_kernel
def _list_tied(sequels: Array, results: Array, tied: Array) -> int:
    found = u64(0)
    for each in range(len(results)):
        tied[found] = each
        found += u64(sequels[results[each]] != 0)
    return int(found)


@scalar_kernel
def _add_replays(batch: Batch, places: Array, results: Array) -> None:
    """The sums are close together, for the cache, in rows after those of the places."""
    for each in range(len(places)):
        place = u64(places[each])
        row, replay = u64(batch.results[place]), batch.outcomes[results[each]]
        own = (
            row if row >= u64(batch.first_own) else u64(batch.first_own + len(batch.results) + each)
        )
        for column in range(len(replay)):
            batch.outcomes[own, column] = batch.outcomes[row, column] + replay[column]
        batch.results[place] = own * u64(results[each] != 0)


@scalar_kernel
def forget_short_hands(graph: Graph, batch: Batch, least_stack: int, spare_chips: int) -> None:
    """Of hands played with endless chips, clear the result of each that would leave a seat no more than those."""
    players = u64(len(batch.hands))
    paid = u64(batch.outcomes.shape[1]) - players
    for place in range(u64(len(batch.results))):
        own, row, is_short = place * u64(len(batch.stacks) > 1), batch.results[place], False
        if row >= batch.first_own or least_stack <= graph.most_paid[row] + spare_chips:
            for seat in range(players):
                stack = batch.stacks[own, seat]
                is_short |= (stack > 0) & (stack <= batch.outcomes[row, paid + seat] + spare_chips)
            batch.results[place] *= not is_short
