"""Setting up the search for a position and some deals, and answering its questions to live strategies."""

import ctypes
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...game.functions import Live
from ..rules.hand import Hand
from ..rules.history import played_on
from ..rules.moves import ALL_IN, BLIND, CALL, DECLINE, JOIN, LOOK, SIZED, Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import count
from ..rules.settings import MOST_PLAYERS
from ..solver.sizes import Sizes, amounts
from ..strategy.choices import LEAST, MOST, code
from ..strategy.odds import move_odds, row_of
from ..strategy.tabulated import Play, Tabulated
from .deals import Deals
from .lineup import Lineup, Mixes
from .search import AMOUNT_SHIFT, BRANCH, GIVEN_UP, PLACE, Walk, search

_ASK = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_QUESTION = 20_000  # the work of asking a live strategy, towards the limit of an exact search
_MOST_ANSWERS = 2**20
_WIDEST_MIX, _SPARE_BRANCHES = 64, 2**22  # in an exact search, a mix makes several branches of one
_CHOICES = {JOIN: BLIND, DECLINE: LOOK, ALL_IN: CALL}  # as the search reads them

_lineup_of = lru_cache(maxsize=2)(Lineup.of)


def longest_line(position: Position) -> int:
    return position.hand.players * (position.stakes.rounds + 4) + 2


class Outcome(NamedTuple):
    """What a move came to. The counts are weighted, as in `search.BRANCH`."""

    values: Array  # [deal]: its chips times its weight
    work: int
    turns: float
    ruled: float


@dataclass(frozen=True)
class Trial:
    """`plays` are by seat. That of the seat to move is what it plays where a sample is too thin to choose by."""

    position: Position
    plays: tuple[Play, ...]
    sizes: Sizes
    deals: Deals
    most_work: int = GIVEN_UP - 1  # for each move
    foresight: int = 0  # with a sample: how many of its later moves the seat chooses
    is_cautious: bool = False  # these are as in `Walk`
    fewest_deals: int = 1
    solved: int = 0

    def value(self, move: Move) -> Outcome | None:
        """None if it has to give up."""
        walk, errors, deals = self._new_walk(), list[BaseException](), len(self.deals.weight)
        walks = [walk]  # emptied below, as only the cycle collector frees a callback and what it holds

        def ask(depth: int, start: int, end: int) -> None:
            [walk] = walks
            try:
                walk.work[0] += _QUESTION * self.deals.is_exact if self._answer(walk, depth, start, end) else GIVEN_UP
            except BaseException as error:  # it cannot pass through the kernel
                errors.append(error)
                walk.work[0] = GIVEN_UP

        walk.options[0, 0] = move.amount << AMOUNT_SHIFT | move.move
        walk.stack["deal"][:deals], walk.stack["weight"][:deals] = np.arange(deals), self.deals.weight
        search(walk, _lineup_of(self.plays), _ASK(ask), 0, 0, deals, deals)
        walks.clear()
        if errors:
            raise errors[0]
        roots, work = walk.stack[:deals], int(walk.work[0])
        if work > self.most_work:
            return None
        return Outcome(roots["value"].copy(), work, roots["turns"].sum(), roots["ruled"].sum())

    @cached_property
    def _facts(self) -> tuple[Array, Array, Array, Array]:
        """A walk's root, `level`, `group` and `unseen`."""
        hand, example = self.position.hand, self.deals.example
        root, group = np.zeros(1, PLACE), np.zeros((hand.players, len(example)), np.int32)
        for name in Hand.__slots__:
            root[name] = np.resize(getattr(hand, name), root[name].shape)
        root["foresight"], unseen, tied = self.foresight, np.zeros((hand.players, MOST_PLAYERS)), count(hand.winners)
        for seat, play in enumerate(self.plays):
            if isinstance(play, Tabulated):
                there = self.position._replace(hand=replace(hand, seat=seat, funded=hand.live))
                root["row"][0, seat], group[seat] = min(row_of(play, there), play.tree.rows), play.group[example]
                unseen[seat, tied : hand.players] = play.join[tied, : hand.players - tied]
                unseen[seat, 0] = play.blind[seat]
        return root, ranking_of(self.position.rules).level[example], group, unseen

    def _new_walk(self) -> Walk:
        (root, level, group, unseen), deals, depths = self._facts, self.deals, longest_line(self.position)
        sizes = np.array([{"min": LEAST, "max": MOST}.get(size, size) for size in self.sizes], np.int64)
        sights, branches = int(deals.sight.max()) // 2 * 2 + 2, len(deals.weight) * depths
        answers = _MOST_ANSWERS if any(isinstance(play, Live) for play in self.plays) else 2
        spare = min(_WIDEST_MIX * branches, _SPARE_BRANCHES) * deals.is_exact
        return Walk(
            seat=self.position.seat,
            stakes=self.position.stakes._replace(replays_ties=False),
            sizes=sizes,
            is_exact=deals.is_exact,
            is_cautious=self.is_cautious,
            fewest_deals=self.fewest_deals,
            solved=self.solved,
            seed=np.uint64(deals.seed),
            most_work=self.most_work,
            kinds=deals.kinds,
            sight=deals.sight if self.is_cautious else deals.sight & ~1,
            level=level,
            group=group,
            unseen=unseen,
            line=np.repeat(root, depths),
            stack=np.empty(branches + spare, BRANCH),
            options=np.zeros((depths, 2 * len(sizes) + 3), np.int64),
            best=np.zeros((depths, sights)),
            gains=np.zeros((2, sights)),
            amounts=np.zeros(len(sizes), np.int64),
            asked=Mixes(np.zeros(len(deals.example) + 1, np.int64), np.empty(answers, np.int64), np.empty(answers)),
            work=np.zeros(1, np.int64),
        )

    def _answer(self, walk: Walk, depth: int, start: int, end: int) -> bool:
        """False if the strategy tells hands of one kind apart."""
        position, deals = self.position, self.deals
        for place in walk.line[1 : depth + 1]:
            amount, move = divmod(int(place["move"]), 1 << AMOUNT_SHIFT)
            position = played_on(position.after(Move(move, amount * (move in SIZED)), place["strength"].tolist()))
        is_here = np.zeros(len(deals.example), bool)
        is_here[deals.kinds[walk.stack["deal"][start:end], position.seat]] = True
        hands = np.flatnonzero(is_here[deals.kind_of] & (deals.kind_of >= 0))
        odds = move_odds(self.plays[position.seat], position, hands, lambda *span: amounts(self.sizes, *span))
        by_hand, by_kind = np.transpose(list(odds.values())), np.zeros((len(is_here), len(odds)))
        by_kind[deals.kind_of[hands]] = by_hand
        kinds, columns = np.nonzero(by_kind)
        choices = np.array([code(_CHOICES.get(move, move), amount) for move, amount in odds])
        walk.asked.first[:] = np.searchsorted(kinds, np.arange(len(is_here) + 1))
        walk.asked.choices[: len(kinds)], walk.asked.odds[: len(kinds)] = choices[columns], by_kind[kinds, columns]
        return np.array_equal(by_kind[deals.kind_of[hands]], by_hand)
