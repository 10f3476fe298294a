"""The Python side of search.py: it prepares a search, and asks callback policies on its behalf."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.side_by_side import KernelCall
from ...game.callbacks import CallbackPolicy
from ..rules.history import start_replay_if_due
from ..rules.isomorphism import hand_classes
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
from .deals import NO_KIND, WeightedDeals
from .search import BRANCH, GIVEN_UP, MixedStrategies, Search, search
from .unseen import RESULTS, OwnClasses, search_unseen

_C_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_QUESTION_WORK = 20_000  # what asking a callback policy counts towards an exact search's limit
_MAX_ANSWERS = 2**20  # pairs of a kind of hand and a move, in a callback policy's answer

# In an exact search a mixed strategy splits a branch, so the stack needs spare room.
_SPARE_PER_BRANCH = 64
_MAX_SPARE_BRANCHES = 2**22


def max_depth(position: Position) -> int:
    """Return how many position records a search from here may need."""
    return max_turns(position.hand.players, position.betting_rules.rounds) + 2


class MoveOutcome(NamedTuple):
    """The result of searching one move. All but `work` are multiplied by the deals' weights."""

    values: Array  # [deal] or, from unseen.py, [class]: the player's net chips from here on
    work: int  # in the units of search.py
    turns: float  # the opponents' later decisions, summed over the deals
    fallback_turns: float  # those that a solved strategy leaves to its fallback policy


@dataclass(frozen=True)
class MoveEvaluator:
    """Values the moves of one position, over some deals.

    `policies` are by seat. That of the seat to move is its default strategy, which it follows
    where a sample is too small to choose a move by. The last three fields are as in `Search`.
    """

    position: Position
    policies: tuple[AnyPolicy, ...]
    sizes: BetSizes
    deals: WeightedDeals
    max_work: int = GIVEN_UP - 1  # for each move
    foresight: int = 0  # how many of their later moves the player chooses, in a sample
    is_cautious: bool = False
    min_deals: int = 1
    solved_seats: int = 0

    def value(self, move: Move) -> MoveOutcome | None:
        """Return the outcome of a move, or None if the search had to give up."""
        state = self._new_search()
        state.options[0, 0] = move.code
        count = len(self.deals.weight)
        roots = state.stack[:count]
        roots["deal"] = np.arange(count)
        roots["weight"] = self.deals.weight
        if self.deals.own_classes is None:
            self._run(partial(search, state), state)
            results = [roots["value"], roots["turns"], roots["fallback_turns"]]
        else:
            own = self._own_classes(self.deals.own_classes)
            self._run(partial(search_unseen, state, own), state)
            results = list(own.results[0])
        work = int(state.work[0])
        if work > self.max_work:
            return None
        values, turns, fallback_turns = results
        # The values are copied, because a view would keep the search's memory alive.
        return MoveOutcome(values.copy(), work, turns.sum(), fallback_turns.sum())

    def kernel_call(self) -> KernelCall:
        """Return the call that `value` makes of its kernel, for deals that are a sample."""
        return KernelCall(search, (self._new_search(), _C_CALLBACK(), 0, 0, 0, 0))

    def _own_classes(self, probability: Array) -> OwnClasses:
        ranking = ranking_of(self.position.rules)
        level = ranking.level[hand_classes(ranking).example]
        results = np.zeros((max_depth(self.position), len(RESULTS), len(level)))
        return OwnClasses(probability, level, results)

    def _run(self, kernel: Callable[..., None], state: Search) -> None:
        """Run a search from the root, and raise any error of a callback policy."""
        errors: list[BaseException] = []
        # Only the cycle collector frees a C callback, so it must not keep hold of the stack.
        in_progress = [state]

        def ask(depth: int, start: int, end: int) -> None:
            try:
                self._ask_callback(in_progress[0], depth, start, end)
            except BaseException as error:  # it cannot pass through the kernel
                errors.append(error)
                in_progress[0].work[0] = GIVEN_UP

        count = len(self.deals.weight)
        kernel(_C_CALLBACK(ask), 0, 0, count, count)
        in_progress.clear()
        if errors:
            raise errors[0]

    @cached_property
    def _lineup(self) -> Lineup:
        return Lineup.of(self.policies, ranking_of(self.position.rules))

    @cached_property
    def _tree(self) -> BettingTree:
        return joined_trees(self.policies)

    def _new_search(self) -> Search:
        """Return a search with memory of its own, so that moves can be valued in parallel."""
        deals = self.deals
        depths = max_depth(self.position)
        sizes = np.array(sizes_as_amounts(self.sizes))
        max_options = 2 * len(sizes) + 3  # a raise and an open at each size, and the other moves
        sights = (int(deals.sight.max()) | 1) + 1  # with both halves of the last
        branches = len(deals.weight) * depths
        if deals.is_exact:
            branches += min(_SPARE_PER_BRANCH * branches, _MAX_SPARE_BRANCHES)
        root = position_record(self.position, self.policies, self._lineup)
        return Search(
            seat=self.position.seat,
            betting_rules=self.position.betting_rules._replace(replays_ties=False),
            lineup=self._lineup,
            tree=self._tree,
            solved_seats=self.solved_seats,
            ties=tie_values_at(self.position, self.policies),
            sizes=sizes,
            is_exact=deals.is_exact,
            is_cautious=self.is_cautious,
            min_deals=self.min_deals,
            seed=np.uint64(deals.seed),
            max_work=self.max_work,
            kinds=deals.kinds,
            sight=deals.sight if self.is_cautious else deals.sight & ~1,
            level=ranking_of(self.position.rules).level[deals.example],
            bucket=np.ascontiguousarray(self._lineup.seen[:, deals.example] >> BUCKET_SHIFT),
            line=np.repeat(root, depths),
            foresight=np.full(depths, self.foresight),
            stack=np.empty(branches, BRANCH),
            options=np.zeros((depths, max_options), np.int64),
            best_gain=np.zeros((depths, sights)),
            gain=np.zeros(sights),
            gain_squares=np.zeros(sights),
            choice_moves=np.zeros(len(sizes), np.int64),
            answers=self._room_for_answers(),
            work=np.zeros(1, np.int64),
        )

    def _room_for_answers(self) -> MixedStrategies:
        has_callback = any(isinstance(policy, CallbackPolicy) for policy in self.policies)
        size = _MAX_ANSWERS if has_callback else 2  # a blind or a join has two moves
        first = np.zeros(len(self.deals.example) + 1, np.int64)
        return MixedStrategies(first, np.empty(size, np.int32), np.empty(size))

    def _ask_callback(self, state: Search, depth: int, start: int, end: int) -> None:
        """Write the mover's mixed strategy for each kind of hand that some branches give it.

        The search is stopped if the policy turns out to play hands of one kind differently.
        """
        deals = self.deals
        position = self._position_after(state.line["move"][1 : depth + 1].tolist())
        is_held = np.zeros(len(deals.example), bool)
        is_held[deals.kinds[state.stack["deal"][start:end], position.seat]] = True
        hands = np.flatnonzero(is_held[deals.kind_of] & (deals.kind_of != NO_KIND))
        amounts = partial(legal_amounts, self.sizes)
        by_move = move_probabilities(self.policies[position.seat], position, hands, amounts)
        by_hand = np.transpose(list(by_move.values()))
        by_kind = np.zeros((len(is_held), len(by_move)))
        by_kind[deals.kind_of[hands]] = by_hand

        kinds, columns = np.nonzero(by_kind)
        codes = np.array([move.code for move in by_move])
        state.answers.first[:] = np.searchsorted(kinds, np.arange(len(is_held) + 1))
        state.answers.choices[: len(kinds)] = codes[columns]
        state.answers.probabilities[: len(kinds)] = by_kind[kinds, columns]
        if not np.array_equal(by_kind[deals.kind_of[hands]], by_hand):
            state.work[0] = GIVEN_UP
        elif deals.is_exact:
            state.work[0] += _QUESTION_WORK

    def _position_after(self, codes: list[int]) -> Position:
        """Return the position that some move codes lead to from the root."""
        position = self.position
        for code in codes:
            move = move_of(code)
            amount = amount_of(code) if is_sized(move) else 0
            successors = position.successors(Move(move, amount))
            is_rival_out = code == move_code(SHOW, RIVAL_OUT)
            position = start_replay_if_due(successors[1 if is_rival_out else 0])
        return position
