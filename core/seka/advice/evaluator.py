"""Setting up the search for a position and some deals, and answering its questions to live strategies."""

import ctypes
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...game.callbacks import CallbackPolicy
from ..rules.history import start_replay_if_due
from ..rules.moves import RIVAL_OUT, SHOW, Move, amount_of, is_sized, move_code, move_of
from ..rules.phases import max_turns
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..solver.replays import tie_values_at
from ..strategy.bet_sizes import BetSizes, legal_amounts, sizes_as_amounts
from ..strategy.lineup import BUCKET_SHIFT, Lineup, joined_trees
from ..strategy.position_records import position_record
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import AnyPolicy
from ..strategy.tree import BettingTree
from .deals import WeightedDeals
from .search import BRANCH, GIVEN_UP, MixedStrategies, Search, search

_ASK = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_QUESTION = 20_000  # the work of asking a live strategy, towards the limit of an exact search
_MAX_ANSWERS = 2**20
_WIDEST_MIX, _SPARE_BRANCHES = 64, 2**22  # in an exact search, a mix makes several branches of one


def max_depth(position: Position) -> int:
    return max_turns(position.hand.players, position.betting_rules.rounds) + 2


class MoveOutcome(NamedTuple):
    """What a move came to. The counts are weighted, as in `search.BRANCH`."""

    values: Array  # [deal]: its chips times its weight
    work: int
    turns: float
    fallback_turns: float


@dataclass(frozen=True)
class MoveEvaluator:
    """`plays` are by seat. That of the seat to move is what it plays where a sample is too thin to choose by."""

    position: Position
    policies: tuple[AnyPolicy, ...]
    sizes: BetSizes
    deals: WeightedDeals
    most_work: int = GIVEN_UP - 1  # for each move
    foresight: int = 0  # with a sample: how many of its later moves the seat chooses
    is_cautious: bool = False  # these are as in `Search`
    fewest_deals: int = 1
    solved: int = 0

    def value(self, move: Move) -> MoveOutcome | None:
        """None if it has to give up."""
        walk, errors, deals = self._new_walk(), list[BaseException](), len(self.deals.weight)
        walks = [
            walk
        ]  # emptied below, as only the cycle collector frees a callback and what it holds

        def ask(depth: int, start: int, end: int) -> None:
            [walk] = walks
            try:
                walk.work[0] += (
                    _QUESTION * self.deals.is_exact
                    if self._answer(walk, depth, start, end)
                    else GIVEN_UP
                )
            except BaseException as error:  # it cannot pass through the kernel
                errors.append(error)
                walk.work[0] = GIVEN_UP

        walk.options[0, 0] = move.code
        walk.stack["deal"][:deals], walk.stack["weight"][:deals] = (
            np.arange(deals),
            self.deals.weight,
        )
        search(walk, _ASK(ask), 0, 0, deals, deals)
        walks.clear()
        if errors:
            raise errors[0]
        roots, work = walk.stack[:deals], int(walk.work[0])
        if work > self.most_work:
            return None
        return MoveOutcome(roots["value"].copy(), work, roots["turns"].sum(), roots["ruled"].sum())

    @cached_property
    def _lineup(self) -> tuple[Lineup, BettingTree]:
        return Lineup.of(self.policies, ranking_of(self.position.rules)), joined_trees(
            self.policies
        )

    def _new_walk(self) -> Search:
        (lineup, tree), deals, depths = self._lineup, self.deals, max_depth(self.position)
        sizes = np.array(sizes_as_amounts(self.sizes))
        sights, branches = int(deals.sight.max()) // 2 * 2 + 2, len(deals.weight) * depths
        answers = (
            _MAX_ANSWERS if any(isinstance(play, CallbackPolicy) for play in self.policies) else 2
        )
        spare = min(_WIDEST_MIX * branches, _SPARE_BRANCHES) * deals.is_exact
        return Search(
            seat=self.position.seat,
            betting_rules=self.position.betting_rules._replace(replays_ties=False),
            lineup=lineup,
            tree=tree,
            ties=tie_values_at(self.position, self.policies),
            sizes=sizes,
            is_exact=deals.is_exact,
            is_cautious=self.is_cautious,
            fewest_deals=self.fewest_deals,
            solved=self.solved,
            seed=np.uint64(deals.seed),
            most_work=self.most_work,
            kinds=deals.kinds,
            sight=deals.sight if self.is_cautious else deals.sight & ~1,
            level=ranking_of(self.position.rules).level[deals.example],
            bucket=np.ascontiguousarray(lineup.seen[:, deals.example] >> BUCKET_SHIFT),
            line=np.repeat(position_record(self.position, self.policies, lineup), depths),
            foresight=np.full(depths, self.foresight),
            stack=np.empty(branches + spare, BRANCH),
            options=np.zeros((depths, 2 * len(sizes) + 3), np.int64),
            best=np.zeros((depths, sights)),
            gains=np.zeros((2, sights)),
            meant=np.zeros(len(sizes), np.int64),
            asked=MixedStrategies(
                np.zeros(len(deals.example) + 1, np.int64),
                np.empty(answers, np.int32),
                np.empty(answers),
            ),
            work=np.zeros(1, np.int64),
        )

    def _answer(self, walk: Search, depth: int, start: int, end: int) -> bool:
        """False if the strategy tells hands of one kind apart."""
        position, deals = self.position, self.deals
        for made in walk.line["move"][1 : depth + 1].tolist():
            ways = position.successors(
                Move(move_of(made), amount_of(made) * is_sized(move_of(made)))
            )
            position = start_replay_if_due(ways[made == move_code(SHOW, RIVAL_OUT)])
        is_here = np.zeros(len(deals.example), bool)
        is_here[deals.kinds[walk.stack["deal"][start:end], position.seat]] = True
        hands = np.flatnonzero(is_here[deals.kind_of] & (deals.kind_of >= 0))
        odds = move_probabilities(
            self.policies[position.seat],
            position,
            hands,
            lambda *span: legal_amounts(self.sizes, *span),
        )
        by_hand, by_kind = np.transpose(list(odds.values())), np.zeros((len(is_here), len(odds)))
        by_kind[deals.kind_of[hands]] = by_hand
        kinds, columns = np.nonzero(by_kind)
        choices = np.array([move.code for move in odds])
        walk.asked.first[:] = np.searchsorted(kinds, np.arange(len(is_here) + 1))
        walk.asked.choices[: len(kinds)], walk.asked.probabilities[: len(kinds)] = (
            choices[columns],
            by_kind[kinds, columns],
        )
        return np.array_equal(by_kind[deals.kind_of[hands]], by_hand)
