"""Any strategy, laid out on a heads-up tree so that a best response to it can be found."""

import numpy as np

from ...engine.arrays import Array
from ...report import Report
from ..rules.isomorphism import hand_classes
from ..rules.lane_betting import ANY, BLIND, LOOK, MOVE_BITS
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.situations import situation_number
from ..strategy.tabulated import Play, follow, made_legal
from .headsup import HeadsUp, Move, State
from .sizes import Sizes, amounts
from .tree import Node, Tree, grow


def note_split_ties(report: Report, rules: Rules) -> None:
    if rules.ties == "replay":
        report.note("These rules replay ties; the values here count a tie as a split pot.")


class Opponent:
    def __init__(self, play: Play, rules: Rules, sizes: Sizes) -> None:
        self._play, self._rules, self._sizes, self._headsup = play, rules, sizes, HeadsUp(rules)
        self._groups = play.group[hand_classes(ranking_of(rules)).example]
        self._entries = play.policy.entries.reshape(-1, play.groups)

    def odds(self, node: Node, also: int = 0) -> dict[Move, Array]:
        """The chance of each move that it makes, by class. "Any amount" is spread over the sizes and `also`."""
        state = node.state
        if state.may_blind:
            blind = np.full(len(self._groups), self._play.blind[state.seat])
            return {Move(BLIND): blind, Move(LOOK): 1 - blind}
        mixes = self._entries[self._row(node), self._groups]
        wishes, chances = self._play.policy.moves[mixes], self._play.policy.odds[mixes]
        legal, odds = self._headsup.legal(state), dict[Move, Array]()
        must_open = self._headsup.is_late(state) and state.opener is None
        for wish in np.unique(wishes[chances > 0]).tolist():
            wanted, move = divmod(int(made_legal(wish, self._headsup.can_double(state), must_open)), 1 << MOVE_BITS)
            played = amounts((*self._sizes, str(also)) if wanted == ANY else (str(wanted),), *legal[move])
            chance = (chances * (wishes == wish)).sum(axis=1) / len(played)
            for amount in played:
                odds[Move(move, amount)] = odds.get(Move(move, amount), 0) + chance
        return odds

    def _row(self, node: Node) -> int:
        state, rules = node.state, self._rules
        if self._play.map.sizes:
            row = 0
            for move, amount in node.history:
                row = row if move == LOOK else int(follow(self._play.map, row, move, amount))
            return row
        round_index, price = min(state.turn // 2, rules.rounds), state.bet - state.stakes[state.seat]
        stands, pot = state.opener is not None, sum(state.paid)
        return int(situation_number(round_index, 2, 2, stands, state.bet, price, pot, rules.ante, rules.largest_bet))

    def lay_out(self, seat: int, state: State, history: tuple[Move, ...] = ()) -> tuple[Tree, Array]:
        """The tree from `state` with this strategy in `seat`: the sizes, plus any amounts of its own."""
        played: dict[tuple[Move, ...], Array] = {}

        def moves_at(node: Node) -> list[Move]:
            odds = self.odds(node) if node.state.seat == seat else {}
            played.update({(*node.history, move): chance for move, chance in odds.items()})
            return sorted({*self._headsup.moves(node.state, self._sizes), *odds})

        tree = grow(self._rules, Node(state, history, range(0)), moves_at)
        never = np.zeros(len(self._groups))
        return tree, np.array([played.get(node.history, never) for node in tree.nodes])
