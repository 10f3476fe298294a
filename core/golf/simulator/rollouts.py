"""Valuing moves by playing on from a position, with the same unseen cards for every move."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array, Scratch
from ...engine.dealing import draw_address, make_keys, random_bits, uniform_below
from ...engine.lanes import LANES, Block
from ...engine.numba_ext.jit import kernel, kernel_helper
from ...engine.policy import PolicyTable
from ...engine.tally import Tally, mean_with_error, share_unit, share_values, sum_tallies
from ...report import Row
from ..rules.positions import UNKNOWN_RANK, multiset_index, multisets
from ..rules.settings import DRAW, FLIP, GUESS_PURPOSE, HAND_NUMBERS_PER_MATCH, REJECT, SLOTS, TAKE
from ..strategy.induction import UNREACHED_WEIGHT, reach_of
from ..strategy.move_values import KnownPosition, TargetedMove, rank_name
from .matches import match_state, play_matches
from .simulator import HANDS_PER_BATCH, NO_MATCH, Simulator

NOW, LATER = (
    0,
    1,
)  # the strategies that the player goes on with: in this hand, and in a match's later ones

_GUESSES = 2**14  # of each opponent's face-down cards; a likely set fills many
_TRIES = 32
_LEFT_SPACE = Scratch(np.int64)


class Scene(NamedTuple):
    """A position by seat. The last guess of each is the one to fall back on."""

    seat: int
    step: int
    stock: int  # the cards to lay out in it
    unseen: Array  # [rank]
    up: Array  # [seat, turn], sorted
    guesses: Array  # [seat, guess, place]: face-down ranks as their holder knows them


@kernel
def _set_out(scene: Scene, seed: Any, numbers: Array, blocks: Array, left: Array) -> None:
    """Deal the unseen cards: first those that opponents remember, then the other face-down ones, then the stock."""
    players = len(scene.up)
    for first in range(0, len(numbers), LANES):
        block = blocks[first // LANES]
        make_keys(seed, numbers[first:], block.key)
        for lane in range(LANES):
            for rank in range(UNKNOWN_RANK):
                left[rank] = scene.unseen[rank]
            for seat in range(players):
                _seat(scene, block, lane, seat, left)
            count = 0
            for rank in range(UNKNOWN_RANK):
                count += left[rank]
            for row in range(SLOTS * players + 1 + scene.stock):
                if row != SLOTS * players and block.ranks[row, lane] == UNKNOWN_RANK:
                    place, rank = (
                        np.int64(
                            uniform_below(
                                random_bits(block.key[lane], draw_address(0, GUESS_PURPOSE, row)),
                                count,
                            )
                        ),
                        0,
                    )
                    while place >= left[rank]:
                        place, rank = place - left[rank], rank + 1
                    block.ranks[row, lane], left[rank], count = rank, left[rank] - 1, count - 1


@kernel_helper
def _seat(scene: Scene, block: Block, lane: int, seat: int, left: Array) -> None:
    """The remembered cards get the first slots, the face-up ones the next, and the unknown ones the last."""
    players = len(scene.up)
    turns, down, known = (
        (scene.step + players - 1 - seat) // players,
        scene.guesses[seat, _GUESSES],
        0,
    )
    for attempt in range(0 if seat == scene.seat else _TRIES):
        bits = random_bits(block.key[lane], draw_address(1 + attempt, GUESS_PURPOSE, SLOTS * seat))
        guess, fits = scene.guesses[seat, bits >> np.uint64(32) & np.uint64(_GUESSES - 1)], True
        for place in range(SLOTS - turns):
            rank = guess[place]
            if rank != UNKNOWN_RANK:  # it names one copy of the rank, which may be taken
                bits = random_bits(
                    block.key[lane], draw_address(1 + attempt, GUESS_PURPOSE, SLOTS * seat + place)
                )
                fits &= uniform_below(bits, scene.unseen[rank]) < left[rank]
                left[rank] -= 1
        if fits:
            down = guess
            break
        for place in range(SLOTS - turns):
            left[guess[place]] += 1
    for place in range(SLOTS - turns):
        known += down[place] != UNKNOWN_RANK
    for place in range(SLOTS - turns):
        slot = place if place < known else place + turns
        block.hand[seat, turns + place, lane] = down[place] * SLOTS + slot
        block.ranks[SLOTS * seat + slot, lane] = down[place]
    for turn in range(turns):
        block.hand[seat, turn, lane] = scene.up[seat, turn] * SLOTS + known + turn
        block.ranks[SLOTS * seat + known + turn, lane] = scene.up[seat, turn]
        block.slot[turn * players + seat, lane] = known + turn


@dataclass(frozen=True)
class Rollouts:
    """Each move's share of wins or, given `played`, how much more it wins than that move.

    The table's strategies are NOW, LATER, and then each opponent's. `totals` are in that order too, from the player.
    """

    table: Simulator
    position: KnownPosition
    moves: list[TargetedMove]
    totals: tuple[int, ...] | None
    played: TargetedMove | None = None
    unit = "samples"
    grain = LANES

    @cached_property
    def _seat(self) -> int:
        return sum(len(cards) > len(self.position.up) for cards in self.position.opponents)

    def _by_seat(self, own_first: Any) -> list[Any]:
        return [own_first[(seat - self._seat) % len(own_first)] for seat in range(len(own_first))]

    @cached_property
    def _pile(self) -> list[int]:
        """To keep or reject a drawn card is to take or leave it from the top of the pile."""
        return [
            *self.position.seen,
            *(card for card in (self.position.top, self.position.drawn) if card is not None),
        ]

    @cached_property
    def _scene(self) -> Scene:
        position, players = self.position, self.position.players
        ups = [
            sorted(cards) + [0] * (SLOTS - len(cards))
            for cards in (position.up, *position.opponents)
        ]
        own = np.full((_GUESSES + 1, SLOTS), UNKNOWN_RANK, np.uint8)
        own[:, : len(position.down)] = sorted(position.down)
        guesses = [own, *map(self._guesses, position.opponents, self.table.policies[LATER + 1 :])]
        step = len(position.up) * players + self._seat
        stock = position.rules.stock(players) + 1 - len(self._pile)
        stock = stock if self.table.has_short_stock else SLOTS * players
        return Scene(
            self._seat,
            step,
            stock,
            position.unseen,
            *(np.array(self._by_seat(x), np.uint8) for x in (ups, guesses)),
        )

    def _guesses(self, up: list[int], play: object) -> Array:
        """What that strategy holds back when it shows these cards, allowing for the cards that are out."""
        rules, players, unseen = self.position.rules, self.position.players, self.position.unseen
        downs = multisets(SLOTS - len(up), UNKNOWN_RANK + 1)
        reach = reach_of(play if isinstance(play, PolicyTable) else None, rules, players)[len(up)][
            multiset_index(np.array(up, int))
        ]
        had = rules.copies(players) - np.bincount(np.array(up, int), minlength=UNKNOWN_RANK)
        still = np.append(unseen / np.maximum(had, 1) * had.sum() / max(unseen.sum(), 1), 1)
        cuts = np.cumsum(
            reach * still[downs].prod(axis=1)
            + UNREACHED_WEIGHT**2 * (downs == UNKNOWN_RANK).all(axis=1)
        )
        chosen = np.searchsorted(
            np.round(cuts / cuts[-1], 9), (np.arange(_GUESSES) + 0.5) / _GUESSES
        )
        return np.pad(downs[chosen], ((0, 1), (0, len(up))), constant_values=UNKNOWN_RANK)

    def run(self, first: int, count: int) -> Tally:
        groups = (
            np.arange(start, min(start + HANDS_PER_BATCH, first + count), dtype=np.int64)
            for start in range(first, first + count, HANDS_PER_BATCH)
        )
        return sum_tallies(map(self._tally, groups))

    def _tally(self, samples: Array) -> Tally:
        table, players, scene = self.table, self.position.players, self._scene
        numbers = samples * HAND_NUMBERS_PER_MATCH
        now, later = (
            np.array(self._by_seat([own, *range(LATER + 1, LATER + players)]))
            for own in (NOW, LATER)
        )
        totals = np.array(self._by_seat(self.totals or [0] * players))[:, None]
        match = (
            match_state(table.rules, np.tile(totals, len(samples)), 0) if self.totals else NO_MATCH
        )
        blocks = table.blocks(len(samples))
        laid, won = self._lay_out(numbers, blocks), []
        for move in self.moves:
            for name, rows in laid.items():
                blocks[name][:, : rows.shape[1]] = rows
            scores, sharers = table.play_on(numbers, now, match, scene.step, self._code(move))
            if self.totals:
                sharers = play_matches(table, samples, later, totals + scores, played=1).sharers
            won.append(np.array(share_values(players), np.int64).take(sharers[scene.seat]))
        return {
            "won": reducers.moments(
                np.array(won) - (won[self.moves.index(self.played)] if self.played else 0)
            )
        }

    def _lay_out(self, numbers: Array, blocks: Array) -> dict[str, Array]:
        """The variables that make the position. Its history is made up, to show the same cards as the real one."""
        scene, players, (*buried, top) = self._scene, self.position.players, self._pile
        step, stock = scene.step, SLOTS * players + 1
        if self.table.has_short_stock:
            rest, left = [UNKNOWN_RANK] * scene.stock + buried, scene.stock
        else:
            rest, left = [0] * step + [UNKNOWN_RANK] * (scene.stock - step), 0
        tops = [*buried, top][-step - 1 :]
        flips = step + 1 - len(tops)
        history: dict[str, Any] = {
            "top": tops[:1] * flips + tops,
            "move": [FLIP] * flips + [REJECT] * (step - flips),
            "shown": scene.up.T.ravel()[:step],
        }
        for name, values in history.items():
            blocks[name][:, : len(values)] = np.array(values, np.uint8)[:, None]
        blocks["ranks"][:, stock : stock + len(rest)], blocks["stock_left"] = (
            np.array(rest, np.uint8)[:, None],
            left,
        )
        _set_out(scene, self.table.setup.seed, numbers, blocks, _LEFT_SPACE(UNKNOWN_RANK + 1))
        sizes = {
            "ranks": stock + len(rest),
            "hand": players,
            "top": step + 1,
            "move": step,
            "shown": step,
            "slot": step,
        }
        return {
            name: blocks[name][:, :size].copy()
            for name, size in (sizes | {"key": LANES, "stock_left": LANES}).items()
        }

    def _code(self, move: TargetedMove) -> int:
        word, target = move
        if target is None:
            return DRAW
        return (TAKE if word in ("take", "keep") else FLIP) + list(
            map(rank_name, sorted(self.position.down))
        ).index(target)

    def rows(self, tally: Tally, count: int) -> list[Row]:
        scale = share_unit(self.position.players)
        return [
            {"move": word, "target": target, "samples": count}
            | mean_with_error("value", sums, count, scale)
            for (word, target), sums in zip(self.moves, tally["won"])
        ]
