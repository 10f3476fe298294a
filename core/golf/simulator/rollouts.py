"""Valuing moves by Monte Carlo rollouts: dealing the unseen cards, and playing on to the end.

Every move is played on from the same deals (common random numbers), so that the differences between
moves are far more precise than the values. The policies in a rollout see only what they could see
in a real hand.

Players hold back their good cards, so the cards that an opponent remembers are not dealt uniformly.
They are drawn from how often that opponent's strategy holds them beside its face-up cards, and
rejection sampling keeps the opponents from holding more copies of a rank than are unseen.

A position does not say how it came about. So the blocks are given a made-up history that shows the
same cards, which is all that the readers take from it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array, Scratch
from ...engine.dealing import draw_address, make_keys, random_bits, uniform_below
from ...engine.lanes import LANES, Block
from ...engine.numba_ext.jit import i64, kernel, kernel_helper, u64
from ...engine.numba_ext.side_by_side import KernelCall
from ...engine.policy import PolicyTable
from ...engine.tally import Tally, mean_with_error, share_unit, share_values, sum_tallies
from ...report import Row
from ..rules.positions import multiset_index, multisets
from ..rules.settings import DRAW, FLIP, GUESS_PURPOSE, HAND_NUMBERS_PER_MATCH, REJECT, SLOTS, TAKE
from ..strategy.induction import UNREACHED_WEIGHT, reach_of
from ..strategy.move_values import KnownPosition, TargetedMove, rank_name
from .matches import match_calls, match_state, play_matches
from .simulator import HANDS_PER_BATCH, NO_MATCH, Simulator

T = TypeVar("T")

# Indices into the table's strategies.
_THIS_HAND = 0  # the player's, for the rest of this hand; it must be a reader
_LATER_HANDS = 1  # the player's, in a match's later hands
_FIRST_OPPONENT = 2

_GUESSES = 2**14  # equally likely guesses at an opponent's face-down cards; a likely set fills many
_ATTEMPTS = 32  # of rejection sampling, before the opponent is taken to remember nothing
_REMAINING_SPACE = Scratch(np.int64)


class _Scene(NamedTuple):
    """A position by seat, as the kernel that deals the unseen cards reads it."""

    seat: int  # the player's, from 0
    step: int
    stock: int  # how many rows of the stock to fill
    unseen: Array  # [rank]
    up: Array  # [seat, turn]: the face-up ranks, sorted
    # [seat, guess, place]: face-down ranks as their holder knows them. After the `_GUESSES` guesses
    # comes a fallback, which for the player is their real cards.
    guesses: Array


@kernel
def _deal_unseen(scene: _Scene, seed: Any, numbers: Array, blocks: Array, remaining: Array) -> None:
    """Deal the cards that opponents remember, then the other face-down cards, then the stock.

    A row of `block.ranks` that holds the unknown rank is still to be dealt. `remaining[rank]` is
    working memory for the cards that one lane has not dealt, with a spare element.
    """
    players = len(scene.up)
    ranks = len(scene.unseen)
    unknown_rank = ranks
    pile_row = SLOTS * players
    for first in range(0, len(numbers), LANES):
        block = blocks[first // LANES]
        make_keys(seed, numbers[first:], block.key)
        for lane in range(LANES):
            for rank in range(ranks):
                remaining[rank] = scene.unseen[rank]
            for seat in range(players):
                _fill_seat(scene, block, lane, seat, remaining)
            count = 0
            for rank in range(ranks):
                count += remaining[rank]
            for row in range(pile_row + 1 + scene.stock):
                if row != pile_row and block.ranks[row, lane] == unknown_rank:
                    bits = random_bits(block.key[lane], draw_address(0, GUESS_PURPOSE, row))
                    index = i64(uniform_below(bits, count))
                    rank = 0
                    while index >= remaining[rank]:
                        index -= remaining[rank]
                        rank += 1
                    block.ranks[row, lane] = rank
                    remaining[rank] -= 1
                    count -= 1


@kernel_helper
def _fill_seat(scene: _Scene, block: Block, lane: int, seat: int, remaining: Array) -> None:
    """Guess what one seat remembers, take it from `remaining`, and write the seat's cards.

    The remembered cards get the first slots, so that they count as peeked at. The face-up cards get
    the next slots, and the unknown cards the last.
    """
    players = len(scene.up)
    unknown_rank = len(scene.unseen)
    turns = (scene.step + players - 1 - seat) // players  # that this seat has had
    down = scene.guesses[seat, _GUESSES]
    for attempt in range(0 if seat == scene.seat else _ATTEMPTS):
        # Each attempt has its own draws, under a replay number that Golf has no other use for.
        bits = random_bits(block.key[lane], draw_address(1 + attempt, GUESS_PURPOSE, SLOTS * seat))
        guess = scene.guesses[seat, (bits >> u64(32)) & u64(_GUESSES - 1)]
        is_accepted = True
        for place in range(SLOTS - turns):
            rank = guess[place]
            if rank != unknown_rank:
                # Pick one unseen copy of the rank, and reject the guess if that copy is taken.
                address = draw_address(1 + attempt, GUESS_PURPOSE, SLOTS * seat + place)
                bits = random_bits(block.key[lane], address)
                is_accepted &= uniform_below(bits, scene.unseen[rank]) < remaining[rank]
                remaining[rank] -= 1
        if is_accepted:
            down = guess
            break
        for place in range(SLOTS - turns):
            remaining[guess[place]] += 1

    known = 0
    for place in range(SLOTS - turns):
        known += down[place] != unknown_rank  # branch-free
    for place in range(SLOTS - turns):
        slot = place if place < known else place + turns
        block.hand[seat, turns + place, lane] = down[place] * SLOTS + slot
        block.ranks[SLOTS * seat + slot, lane] = down[place]
    for turn in range(turns):
        slot = known + turn
        block.hand[seat, turn, lane] = scene.up[seat, turn] * SLOTS + slot
        block.ranks[SLOTS * seat + slot, lane] = scene.up[seat, turn]
        block.slot[turn * players + seat, lane] = slot


@dataclass(frozen=True)
class Rollouts:
    """The runner's job that finds each move's share of wins, of the hand or of the match.

    The table's strategies are the player's for this hand, the player's for later hands, and then
    each opponent's in playing order.
    """

    table: Simulator
    position: KnownPosition
    moves: list[TargetedMove]
    totals: tuple[int, ...] | None  # in a match: the player's, and then the opponents'
    played: TargetedMove | None = None  # if given, each value is relative to this move's
    # Where the job carries on from another: that job's samples, and its sums as [move, 2].
    earlier_samples: int = 0
    earlier_sums: Array | int = 0
    unit = "samples"
    grain = LANES

    def run(self, first: int, count: int) -> Tally:
        """Return the tally of `count` samples, numbered from `first`."""
        first += self.earlier_samples
        end = first + count
        batches = (
            np.arange(start, min(start + HANDS_PER_BATCH, end), dtype=np.int64)
            for start in range(first, end, HANDS_PER_BATCH)
        )
        return sum_tallies(map(self._tally, batches))

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return each move's value and standard error, from the tally of `count` samples."""
        scale = share_unit(self.position.players)
        count += self.earlier_samples
        return [
            {"move": name, "target": target, "samples": count, "sums": sums.tolist()}
            | mean_with_error("value", sums, count, scale)
            for (name, target), sums in zip(self.moves, tally["won"] + self.earlier_sums)
        ]

    def continued(self, rows: list[Row]) -> Self:
        """Return the job that adds further samples to some of this job's rows."""
        return replace(
            self,
            moves=[(row["move"], row["target"]) for row in rows],
            earlier_samples=rows[0]["samples"],
            earlier_sums=np.array([row["sums"] for row in rows], object),
        )

    def kernel_calls(self) -> list[KernelCall]:
        """Return the calls of kernels that `run` will make."""
        lanes = (np.arange(1), self.table.blocks(1), _REMAINING_SPACE(1))
        dealing = KernelCall(_deal_unseen, (self._scene, self.table.setup.seed, *lanes))
        playing = match_calls(self.table) if self.totals else self.table.kernel_calls()
        return [*playing, dealing]

    def _tally(self, samples: Array) -> Tally:
        """Play every move on from the deals of one batch. Sample n is played as match n."""
        table = self.table
        players = self.position.players
        numbers = samples * HAND_NUMBERS_PER_MATCH
        opponents = range(_FIRST_OPPONENT, _FIRST_OPPONENT + players - 1)
        lineup = np.array(self._by_seat([_THIS_HAND, *opponents]))
        later_lineup = np.array(self._by_seat([_LATER_HANDS, *opponents]))
        totals = np.array(self._by_seat(list(self.totals or [0] * players)))[:, None]
        match = NO_MATCH
        if self.totals:
            match = match_state(table.rules, np.tile(totals, len(samples)), 0)

        blocks = table.blocks(len(samples))
        snapshot = self._set_up_blocks(numbers, blocks)
        units = np.array(share_values(players), np.int64)
        won_by_move = []
        for move in self.moves:
            for name, rows in snapshot.items():
                blocks[name][:, : rows.shape[1]] = rows
            code = self._move_code(move)
            scores, sharers = table.play_on(numbers, lineup, match, self._scene.step, code)
            if self.totals:
                results = play_matches(table, samples, later_lineup, totals + scores, played=1)
                sharers = results.sharers
            won_by_move.append(units.take(sharers[self._seat]))
        baseline = won_by_move[self.moves.index(self.played)] if self.played else 0
        return {"won": reducers.moments(np.array(won_by_move) - baseline)}

    def _move_code(self, move: TargetedMove) -> int:
        """Return a move's code, with a drawn card treated as lying on the pile."""
        name, target = move
        if target is None:
            return DRAW
        unknown_rank = self.position.unknown_rank
        place = [rank_name(rank, unknown_rank) for rank in sorted(self.position.down)].index(target)
        return TAKE + place if name in ("take", "keep") else FLIP + place

    @cached_property
    def _seat(self) -> int:
        """The player's seat, from 0: the number of opponents who have had one more turn."""
        return sum(len(cards) > len(self.position.up) for cards in self.position.opponents)

    def _by_seat(self, player_first: list[T]) -> list[T]:
        """Reorder a list that starts with the player, so that it starts with the first seat."""
        seats = len(player_first)
        return [player_first[(seat - self._seat) % seats] for seat in range(seats)]

    @cached_property
    def _pile(self) -> list[int]:
        """The pile, with its top card last.

        A drawn card goes on top, since keeping or rejecting it is the same as a take or a flip.
        """
        offered = [card for card in (self.position.top, self.position.drawn) if card is not None]
        return self.position.seen + offered

    @cached_property
    def _scene(self) -> _Scene:
        position = self.position
        players = position.players
        up = [
            sorted(cards) + [0] * (SLOTS - len(cards))
            for cards in (position.up, *position.opponents)
        ]
        own_cards = np.full((_GUESSES + 1, SLOTS), position.unknown_rank, np.uint8)
        own_cards[:, : len(position.down)] = sorted(position.down)
        opponent_policies = self.table.policies[_FIRST_OPPONENT:]
        guesses = [own_cards, *map(self._guesses, position.opponents, opponent_policies)]
        if self.table.has_short_stock:
            stock = position.rules.stock(players) + 1 - len(self._pile)
        else:
            stock = SLOTS * players  # a card for each step
        return _Scene(
            seat=self._seat,
            step=len(position.up) * players + self._seat,
            stock=stock,
            unseen=position.unseen,
            up=np.array(self._by_seat(up), np.uint8),
            guesses=np.array(self._by_seat(guesses), np.uint8),
        )

    def _guesses(self, up: list[int], policy: object) -> Array:
        """Return [guess, place]: the face-down cards of an opponent who shows `up`.

        The guesses are evenly spaced quantiles of their distribution, followed by the fallback in
        which nothing is remembered. A strategy that is not a table is taken to be `lookahead`.
        """
        rules = self.position.rules
        players = self.position.players
        unknown_rank = self.position.unknown_rank
        up_ranks = np.array(up, int)
        table = policy if isinstance(policy, PolicyTable) else None
        reach = reach_of(table, rules, players)[len(up)][multiset_index(up_ranks)]

        # `reach` assumes that only the opponent's own cards are out. Reweight each rank by how much
        # more or less common it is among the cards that are really unseen.
        assumed = rules.rank_counts(players) - np.bincount(up_ranks, minlength=unknown_rank)
        unseen = self.position.unseen
        ratios = unseen / np.maximum(assumed, 1) * assumed.sum() / max(unseen.sum(), 1)
        ratios = np.append(ratios, 1)  # for an unknown card
        downs = multisets(SLOTS - len(up), unknown_rank + 1)
        weights = reach * ratios[downs].prod(axis=1)
        # If the strategy never shows these cards, every guess is that nothing is remembered.
        weights += UNREACHED_WEIGHT**2 * (downs == unknown_rank).all(axis=1)

        cumulative = np.cumsum(weights)
        quantiles = (np.arange(_GUESSES) + 0.5) / _GUESSES
        # Rounding makes the choice the same on every processor.
        chosen = np.searchsorted(np.round(cumulative / cumulative[-1], 9), quantiles)
        return np.pad(downs[chosen], ((0, 1), (0, len(up))), constant_values=unknown_rank)

    def _set_up_blocks(self, numbers: Array, blocks: Array) -> dict[str, Array]:
        """Put a deal of the position in every lane, and return a copy to restore it from."""
        scene = self._scene
        players = self.position.players
        unknown_rank = self.position.unknown_rank
        step = scene.step
        self._write_history(blocks)

        if self.table.has_short_stock:
            buried = self._pile[:-1]
            stock = [unknown_rank] * scene.stock + buried
            blocks["stock_left"] = scene.stock
        else:
            stock = [0] * step + [unknown_rank] * (scene.stock - step)  # past steps need no card
            blocks["stock_left"] = 0
        first_row = SLOTS * players + 1
        end_row = first_row + len(stock)
        blocks["ranks"][:, first_row:end_row] = np.array(stock, np.uint8)[:, None]
        remaining = _REMAINING_SPACE(unknown_rank + 1)
        _deal_unseen(scene, self.table.setup.seed, numbers, blocks, remaining)

        lengths_in_use = {
            "ranks": end_row,
            "hand": players,
            "top": step + 1,
            "move": step,
            "shown": step,
            "slot": step,
            "key": LANES,
            "stock_left": LANES,
        }
        return {name: blocks[name][:, :length].copy() for name, length in lengths_in_use.items()}

    def _write_history(self, blocks: Array) -> None:
        """Make up the past steps: some flips, and then a reject for each later card of the pile."""
        step = self._scene.step
        tops = self._pile[-step - 1 :]
        flips = step + 1 - len(tops)
        history = {
            "top": tops[:1] * flips + tops,
            "move": [FLIP] * flips + [REJECT] * (step - flips),
            "shown": self._scene.up.T.ravel()[:step].tolist(),
        }
        for name, values in history.items():
            blocks[name][:, : len(values)] = np.array(values, np.uint8)[:, None]
