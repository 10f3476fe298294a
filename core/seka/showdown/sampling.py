"""Sampled showdowns as jobs for the runner."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.tally import (
    Tally,
    TallyFunction,
    rate_with_error,
    share_unit,
    share_values,
    sum_tallies,
)
from ...errors import InputError
from ...report import Row
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from .matchup import Matchup
from .sampling_kernel import BLOCK, MAX_WEIGHED, RUN, Counts, Dealer, Ranges, show_down

STEERING_ROUNDS = 30
TRIAL_BATCH, TRIAL_FINDS, TRIAL_WORK = 2048, 100, 10**9  # the last is in hands looked at
TYPICAL_WEIGHT = 2**10  # of the heaviest sample of the trial

_RUN_TOTALS_SPACE = Scratch(np.int64)
_BLOCK_SPACE = Scratch(BLOCK)


@lru_cache(maxsize=32)
def _strengths(
    ranking: Ranking, pool: tuple[int, ...], known: tuple[int, ...], by_holding: bool
) -> Array:
    """By hand number, where the pool's cards come first and then the known ones."""
    cards = np.array([*pool, *known])
    masks = (1 << cards[ranking.deck.hands[: math.comb(len(cards), HAND_SIZE)]]).sum(axis=1)
    hands = ranking.deck.masks.searchsorted(masks)
    return np.asarray((ranking.holding if by_holding else ranking.level)[hands] + 1, np.uint8)


def _ranges(matchup: Matchup, pool: tuple[int, ...], order: list[int]) -> Ranges:
    ranking = matchup.ranking
    hands = [matchup.players[each].hands(ranking, matchup.taken) for each in order]
    if not all(map(len, hands)):
        raise matchup.impossible()
    cards = [np.searchsorted(pool, ranking.deck.hands[held]) for held in hands]
    weights = [
        matchup.players[each].weight_by_hand(ranking)[held] for each, held in zip(order, hands)
    ]
    picking = _picking_weights(cards, weights, len(pool))

    def joined(parts: list[Array], dtype: type, *row: int) -> Array:
        padded = [np.concatenate([part, np.zeros((-len(part) % RUN, *row))]) for part in parts]
        return np.concatenate([np.zeros((0, *row)), *padded]).astype(dtype)

    all_cards = joined(cards, np.uint8, HAND_SIZE)
    return Ranges(
        np.cumsum([0, *(len(held) + -len(held) % RUN for held in hands)], dtype=np.int64),
        (1 << all_cards.astype(np.int64)).sum(axis=1),
        all_cards,
        joined(picking, np.int64),
        joined([true / used for true, used in zip(weights, picking)], np.float64),
    )


def _picking_weights(cards: list[Array], weights: list[Array], pool: int) -> list[Array]:
    """Steer each range away from the cards that later ones need, so that the samples weigh about the same.

    How free each card is comes from a mean-field estimate. It affects only the size of the error bars.
    """

    def tilted(hands: Array, weight: Array, by_card: Array) -> Array:
        return np.asarray(
            weight * by_card[hands[:, 0]] * by_card[hands[:, 1]] * by_card[hands[:, 2]]
        )

    free, demand = np.ones(pool), []
    for _ in range(STEERING_ROUNDS):
        uses = [
            np.bincount(c.ravel(), tilted(c, w, free).repeat(HAND_SIZE), pool)
            for c, w in zip(cards, weights)
        ]
        demand = [HAND_SIZE * use / math.fsum(use) / free for use in uses]
        free = 1 / (1 + sum(demand, np.zeros(pool)))
    picking = [
        tilted(hands, weight, 1 / (1 + sum(demand[each + 1 :], np.zeros(pool))))
        for each, (hands, weight) in enumerate(zip(cards, weights))
    ]
    return [np.ceil(weight / weight.max() * 2**30) for weight in picking]


def _dealer(matchup: Matchup, by_holding: bool) -> Dealer:
    ranking, players = matchup.ranking, matchup.players
    pool = tuple(card for card in ranking.deck.cards if not matchup.taken >> card & 1)
    ranged = [p for p, player in enumerate(players) if player.weights]
    ranged.sort(
        key=lambda p: len(players[p].hands(ranking, matchup.taken))
    )  # the fussiest pick first
    first_card, dealt = np.zeros(len(players), np.int64), 0
    for p in dict.fromkeys([*ranged, *range(len(players))]):
        first_card[p], dealt = dealt, dealt + HAND_SIZE - len(players[p].known)
    tables = {
        player.known: _strengths(ranking, pool, player.known, by_holding) for player in players
    }
    start = dict(zip(tables, np.cumsum([0, *map(len, tables.values())])))
    stand_ins = [
        [0] * (HAND_SIZE - len(each.known)) + [len(pool) + k for k in range(len(each.known))]
        for each in players
    ]
    return Dealer(
        np.uint64(0),
        len(pool),
        dealt,
        first_card,
        np.array(stand_ins, np.uint8),
        np.array([start[player.known] for player in players], np.int64),
        np.concatenate(list(tables.values())),
        _ranges(matchup, pool, ranged),
        1.0,
    )


def _play(dealer: Dealer, first: int, count: int, strengths: int = 0) -> Counts:
    """With `strengths`, it counts only how often each of so many is the best."""
    players = len(dealer.first_card)
    counts = Counts(
        *(np.zeros(shape, np.int64) for shape in [(players, players + 1)] * 2 + [(strengths,)])
    )
    show_down(
        dealer,
        first,
        count,
        _BLOCK_SPACE(1),
        _RUN_TOTALS_SPACE(len(dealer.ranges.mask) // RUN),
        counts,
    )
    return counts


def _scaled(dealer: Dealer, matchup: Matchup) -> Dealer:
    """A fixed trial shows whether any deal fits, and how heavy the samples are."""
    if not len(dealer.ranges.mask):
        return dealer
    heaviest, finds, tried = 0.0, 0, 0
    while finds < TRIAL_FINDS and tried * (len(dealer.ranges.mask) + 2000) < TRIAL_WORK:
        for first in range(tried, tried + TRIAL_BATCH, LANES):
            _play(dealer, first, LANES)
            weights = np.floor(_BLOCK_SPACE(1)["weight"])
            heaviest = max(heaviest, weights.max())
            finds += int(np.count_nonzero(weights))
        tried += TRIAL_BATCH
    if not finds:
        raise matchup.impossible(f" (or too few deals do: none was found in {tried:,} tries)")
    return dealer._replace(scale=TYPICAL_WEIGHT / float(heaviest))


@dataclass(frozen=True)
class Sampler(ABC):
    dealer: Dealer
    unit = "samples"
    grain = 2048

    def seeded(self, seed: int) -> Self:
        return replace(self, dealer=self.dealer._replace(seed=np.uint64(seed)))

    def run(self, first: int, count: int) -> Tally:
        end, step = first + count, MAX_WEIGHED if len(self.dealer.ranges.mask) else count
        return sum_tallies(
            self.tally(start, min(step, end - start)) for start in range(first, end, step)
        )

    @abstractmethod
    def tally(self, first: int, count: int) -> Tally: ...


@dataclass(frozen=True)
class EquitySampler(Sampler):
    @classmethod
    @lru_cache(maxsize=16)  # a table is tried when it is checked, and soon after it is played
    def of(cls, matchup: Matchup) -> Self:
        return cls(_scaled(_dealer(matchup, by_holding=False), matchup))

    def tally(self, first: int, count: int) -> Tally:
        """The samples' weights and squared weights, by player and by the number sharing the pot."""
        weight, square, _ = _play(self.dealer, first, count)
        return {"weight": weight, "square": square if len(self.dealer.ranges.mask) else weight}

    def on_gpu(self) -> TallyFunction:
        from . import gpu

        return gpu.equity(self.dealer)

    def rows(self, tally: Tally, count: int) -> list[Row]:
        players = len(tally["weight"])
        if not tally["weight"].any():
            raise InputError(
                f"none of the {count:,} samples found a deal that fits the ranges; raise --samples"
            )
        worth: dict[str, tuple[Sequence[int], int]] = {
            "equity": (share_values(players), share_unit(players)),
            "win": ([sharers == 1 for sharers in range(players + 1)], 1),
            "tie": ([sharers > 1 for sharers in range(players + 1)], 1),
            "lose": ([sharers == 0 for sharers in range(players + 1)], 1),
        }
        rows: list[Row] = [{} for _ in range(players)]
        for row, weights, squares in zip(rows, tally["weight"], tally["square"]):
            for name, (values, unit) in worth.items():
                total, scored = sum(weights), sum(w * value for w, value in zip(weights, values))
                spread = sum(
                    square * (value * total - scored) ** 2 for square, value in zip(squares, values)
                )
                error = (
                    math.sqrt(spread * count / ((count - 1) * total**4)) / unit
                    if count > 1
                    else None
                )
                row |= {name: scored / (total * unit), f"{name}_se": error}
            row |= {"samples": count, "effective": sum(weights) ** 2 / sum(squares)}
        return rows


@dataclass(frozen=True)
class BestHoldingSampler(Sampler):
    groups: tuple[tuple[int, ...], ...]  # the holdings that each row counts

    @classmethod
    def of(cls, matchup: Matchup, groups: tuple[tuple[int, ...], ...]) -> Self:
        return cls(_dealer(matchup, by_holding=True), groups)

    def tally(self, first: int, count: int) -> Tally:
        return {"best": _play(self.dealer, first, count, 1 + sum(map(len, self.groups))).best[1:]}

    def rows(self, tally: Tally, count: int) -> list[Row]:
        return [
            rate_with_error("probability", tally["best"][list(group)].sum(), count)
            | {"samples": count}
            for group in self.groups
        ]
