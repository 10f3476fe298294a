"""A solution's decisions in simulated hands, each with the facts that a sheet's rows depend on.

A solution avoids many turns that come up at a real table, such as a large first bet, or the turn
after its own blind. So some of the hands are exploratory: the opponents bet many amounts, and
everybody often bets blind. Those hands have a low weight, and decide only the rows that need them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.moves import (
    ANY_AMOUNT,
    BLIND,
    DECLINE,
    FOLD,
    JOIN,
    LOOK,
    MAX_AMOUNT,
    OPEN,
    RAISE,
    amount_of,
    move_code,
    move_of,
)
from ..rules.settings import Rules
from ..simulator.buffers import CERTAIN, DEALT
from ..strategy import heuristics
from ..strategy.tabular import TabularPolicy
from .rows import POT_MULTIPLES, Grades, Section, Turn
from .tables import SheetTable

OBSERVED_HANDS = 300_000  # a deal counts once for each seat that is observed in it
_EXPLORING_SHARE = 0.3  # of those
_EXPLORING_WEIGHT = 0.1
_EXPLORING_BLIND = 0.5  # the probability
_EXPLORING_SIZES = (1, 1, 2, 4, 10)  # in antes; each is equally likely
_MAX_WEIGHED_POT = 100  # antes; with no limit, a few pots would outweigh all the others
_MIN_BLIND_OFFERS = 0.01  # per hand
_FIRST_HAND = 2**40  # far from the hands on which the sheet is measured
_FIELDS = ("replay", "seat", "move", "paid", "bet", "loser")


class Decisions(NamedTuple):
    """Moves with the cards seen. Every array has an entry for each."""

    turn: Turn
    is_opened: Array  # whether an open stood
    grade: Array
    move: Array
    amount: Array  # the bet that the move left
    weight: Array  # the pot, as a mistake costs more in a large one


class Invitations(NamedTuple):
    """Offers to join a replay. Every array has an entry for each."""

    tied: Array  # the number of players who tied
    is_last: Array  # whether the player sat after everyone who was in so far
    probability: Array  # of joining


class Observations(NamedTuple):
    """All that a sheet is fitted to."""

    decisions: Decisions
    invitations: Invitations
    blinds: Array  # [seat]: the probability of a blind, after one from every earlier seat


def observe(table: SheetTable, solution: TabularPolicy) -> Observations:
    """Return what a solution does as player 0 of a table, in every seat."""
    rules = table.rules
    opponents = table.opponents or [solution] * (table.players - 1)
    main = _Steps(table, [solution, *opponents], 1 - _EXPLORING_SHARE)
    explorers = [_explorer(rules, table.players)] * (table.players - 1)
    exploring = _Steps(table, [_often_blind(solution), *explorers], _EXPLORING_SHARE)
    decisions = _joined(main.decisions(1), exploring.decisions(_EXPLORING_WEIGHT))
    return Observations(decisions, main.invitations(), _trusted_blinds(table, solution))


def _trusted_blinds(table: SheetTable, solution: TabularPolicy) -> Array:
    """Return each seat's probability of a blind, or 0 where the solver has hardly met the offer."""
    if table.opponents:  # their blinds decide the offers, and the solver has played against them
        return solution.blind
    offered = np.cumprod([1, *solution.blind[:-1]])
    return np.where(offered >= _MIN_BLIND_OFFERS, solution.blind, 0)


def _explorer(rules: Rules, players: int) -> TabularPolicy:
    """Return an `aggressive` opponent whose bets and raises are of several sizes."""
    points = {"stay": 19, "raise": 22}
    policy = heuristics.aggressive(
        rules, players, bluff=0.1, blind=_EXPLORING_BLIND, join=1, size=ANY_AMOUNT, **points
    )
    table = policy.policy
    amounts = [int(antes * rules.ante) for antes in _EXPLORING_SIZES]
    is_any = amount_of(table.moves) == ANY_AMOUNT
    moves = [
        np.where(is_any, move_code(move_of(table.moves), min(amount, MAX_AMOUNT)), table.moves)
        for amount in amounts
    ]
    probabilities = np.tile(table.probabilities, len(amounts)) / len(amounts)
    return replace(policy, policy=PolicyTable(table.entries, np.hstack(moves), probabilities))


def _often_blind(policy: TabularPolicy) -> TabularPolicy:
    nodes = policy.tree.nodes.copy()
    nodes["blind"] = _EXPLORING_BLIND
    blind = np.full_like(policy.blind, _EXPLORING_BLIND)
    return replace(policy, blind=blind, tree=policy.tree._replace(nodes=nodes))


def _joined(first: Decisions, second: Decisions) -> Decisions:
    turn = Turn(*map(np.concatenate, zip(first.turn, second.turn)))
    return Decisions(turn, *map(np.concatenate, zip(first[1:], second[1:])))


class _Steps:
    """The steps of many simulated hands, end to end, as one array for each field of a trace."""

    def __init__(self, table: SheetTable, policies: Sequence[TabularPolicy], share: float) -> None:
        batches = list(self._play(table, policies, share))
        fields = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        self._table = table
        self._fields = fields
        self._seat = fields["seat"]
        self._move = fields["move"]
        self._is_observed = fields["is_observed"]
        self._index = np.arange(len(self._seat), dtype=np.int32)
        # A deal starts with the answers to its invitation, and then the dealing of its cards.
        starts_deal = fields["starts_hand"] | (np.diff(fields["replay"], prepend=0) != 0)
        self._hand_start = np.maximum.accumulate(self._index * fields["starts_hand"])
        self._deal_start = np.maximum.accumulate(self._index * starts_deal)

    @staticmethod
    def _play(
        table: SheetTable, policies: Sequence[TabularPolicy], share: float
    ) -> Iterator[dict[str, Array]]:
        """Yield the fields of each trace. Every seat that plays as player 0 does is observed."""
        simulator = table.simulator(policies)
        is_observed = np.array([policy is policies[0] for policy in policies])
        hands = int(share * OBSERVED_HANDS) // (is_observed.sum() * table.players)
        for seat, (seating, stacks) in enumerate(table.seatings()):
            numbers = _FIRST_HAND + seat * hands + np.arange(hands)
            for steps, number, cards in simulator.traced_steps(numbers, seating, stacks):
                fields = {name: steps[name].astype(np.int32) for name in _FIELDS}
                fields["probability"] = steps["threshold"] / CERTAIN
                fields["is_observed"] = is_observed[seating][fields["seat"]]
                fields["starts_hand"] = np.diff(number, prepend=-1) != 0
                fields["first_cards"] = cards
                yield fields

    def _total_before(self, values: Array, start: Array) -> Array:
        """Return for each step the sum of the values from its `start` up to the step before."""
        before = np.cumsum(values) - values
        return np.asarray(before - before[start])

    def _count_in_deal(self, mask: Array) -> Array:
        return self._total_before(mask, self._deal_start)

    def _latest_in_deal(self, mask: Array, values: Array, otherwise: int) -> Array:
        """Return for each step the value at the last earlier step of its deal that is in `mask`."""
        latest = np.maximum.accumulate(np.where(mask, self._index, -1))
        latest = np.append(-1, latest[:-1])
        return np.where(latest >= self._deal_start, values[latest], otherwise)

    def invitations(self) -> Invitations:
        """Return the observed seats' offers to join a replay."""
        seat = self._seat
        is_answer = np.isin(self._move, (JOIN, DECLINE))
        offers = np.flatnonzero(self._is_observed & is_answer)
        deal = self._deal_start[offers]

        def seats_by_deal(mask: Array) -> Array:
            return np.bincount(self._deal_start[mask], 1 << seat[mask], len(seat)).astype(int)

        # Those who tied are dealt in without an answer. Those who joined earlier sit earlier.
        tied = seats_by_deal(self._move == DEALT)[deal] & ~seats_by_deal(is_answer)[deal]
        tied_count = sum(tied >> other & 1 for other in range(self._table.players))
        is_last = tied >> seat[offers] == 0
        return Invitations(np.asarray(tied_count), is_last, self._fields["probability"][offers])

    def decisions(self, weight: float) -> Decisions:
        """Return the observed seats' moves with their cards seen."""
        fields = self._fields
        move = self._move
        is_betting = ~np.isin(move, (LOOK, JOIN, DECLINE, DEALT))
        paid = np.where(move == DEALT, 0, fields["paid"])  # that step holds the cards there
        pot = self._table.antes + self._total_before(paid, self._hand_start)
        is_opened = self._latest_in_deal(np.isin(move, (OPEN, RAISE)), move, RAISE) == OPEN
        turn = self._turns(is_betting, pot, is_opened)
        kept = np.flatnonzero(is_betting & (move != BLIND) & self._is_observed)
        return Decisions(
            turn=Turn(*(facts[kept] for facts in turn)),
            is_opened=is_opened[kept],
            grade=Grades.of(self._table.rules).of_hand[self._cards()[kept]],
            move=move[kept],
            amount=fields["bet"][kept],
            weight=weight * np.minimum(pot[kept], _MAX_WEIGHED_POT * self._table.rules.ante),
        )

    def _cards(self) -> Array:
        """Return the mover's cards at each step."""
        cards = self._fields["first_cards"].copy()
        for seat in range(self._table.players if self._fields["replay"].any() else 0):
            is_replaying = (self._seat == seat) & (self._fields["replay"] > 0)
            is_dealt = is_replaying & (self._move == DEALT)
            dealt = self._latest_in_deal(is_dealt, self._fields["paid"], 0)
            cards[is_replaying] = dealt[is_replaying]
        return cards

    def _turns(self, is_betting: Array, pot: Array, is_opened: Array) -> Turn:
        """Return the facts before each step. They mean nothing for a step that is not betting."""
        fields = self._fields
        seat = self._seat
        move = self._move
        players = self._table.players
        is_replay = fields["replay"] > 0
        starts_round = is_betting & (seat <= self._latest_in_deal(is_betting, seat, -1))
        round_number = 1 + self._count_in_deal(starts_round) + starts_round
        dealt_in = np.where(is_replay, self._count_in_deal(move == DEALT), players)
        gone = self._count_in_deal((move == FOLD) | (is_betting & (fields["loser"] >= 0)))
        order = np.where(is_replay, self._count_in_deal(is_betting), seat)
        bet = self._latest_in_deal(is_betting, fields["bet"], 0)

        own_last_move = np.full(len(seat), FOLD)
        price = bet.copy()
        for mover in range(players):
            is_own = is_betting & (seat == mover)
            own_last_move[is_own] = self._latest_in_deal(is_own, move, FOLD)[is_own]
            if self._table.rules.call == "difference":
                price[is_own] -= self._latest_in_deal(is_own, fields["bet"], 0)[is_own]
        pot_multiple = np.zeros(len(seat), int)
        for multiple in POT_MULTIPLES:
            pot_multiple[pot > multiple * price] = multiple

        blind_bet = self._latest_in_deal(move == BLIND, fields["bet"], 0)
        is_raised = bet > np.maximum(blind_bet, self._table.rules.ante)
        is_later = round_number > 1
        sections = {  # the first that applies
            Section.OWN_BLIND_RAISED: (own_last_move == BLIND) & is_raised,
            Section.OWN_BLIND: own_last_move == BLIND,
            Section.LATER_OPENED: is_later & is_opened,
            Section.LATER: is_later,
            Section.REPLAY_BET: is_replay & (bet > 0),
            Section.REPLAY_NO_BET: is_replay,
            Section.RAISE: is_raised,
            Section.BLIND_BET: blind_bet > 0,
            Section.SMALLEST_BET: bet > 0,
        }
        return Turn(
            section=np.select(list(sections.values()), list(sections), Section.NO_BET),
            seat=order + 1,
            callers=order - gone,
            behind=dealt_in - order - 1,
            opponents=dealt_in - gone - 1,
            round=round_number,
            bet=bet,
            pot_multiple=pot_multiple,
        )
