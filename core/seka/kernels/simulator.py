"""A Seka table, ready to play any hand by its number."""

from functools import cached_property

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.policy import pack
from ...game.logs import Record
from ...game.registry import Seated
from ..rules.lane_betting import MOVES, House, Part, blind_costs
from ..rules.scoring import ranking_of
from ..rules.settings import MOST_REPLAYS, Rules
from ..strategy.tabulated import Play
from . import hands as kernel
from . import shortcut
from .block import BLOCK, CAPPED, Log, Outcome, Setup, Stakes, Strategies

_BLOCK_SPACE = Scratch(BLOCK)
_NET_SPACE = Scratch(np.int32)
_SHARERS_SPACE = Scratch(np.uint8)
_FATE_SPACE = Scratch(np.uint8)
_HANDS_SPACE = Scratch(np.uint16)
_FIGURES_SPACE = Scratch(np.int32)


def new_log(deals: int, players: int, steps: int) -> Log:
    seats, turns = (deals, players, LANES), (deals, steps, LANES)
    return Log(
        np.zeros(seats, np.uint16), np.zeros(seats, np.uint8), np.zeros(turns, np.uint8), np.zeros(turns, np.int32)
    )


NO_LOG = new_log(0, 0, 0)


class Simulator(Seated[Rules, Play]):
    @cached_property
    def setup(self) -> Setup:
        rules, deck = self.rules, ranking_of(self.rules).deck
        stakes = Stakes(
            rules.ante,
            rules.largest_bet,
            rules.rounds,
            rules.call == "difference",
            np.array(blind_costs(rules, self.players), np.int64),
            MOST_REPLAYS if rules.ties == "replay" else 0,
            Part.of(rules.buy_in),
            House.of(rules),
        )
        gap = deck.gap.bit_length() - 1 if deck.gap else len(deck.names)
        return Setup(np.uint64(self.seed), len(deck.cards), gap, stakes, self._packed())

    def _packed(self) -> Strategies:
        plays = self.plays
        strength = ranking_of(self.rules).level + 1
        return Strategies(
            pack([play.policy for play in plays], np.int32),
            np.array([play.group << 8 | strength for play in plays], np.uint32),
            np.array([play.groups for play in plays], np.int64),
            np.array([play.picks_any_amount for play in plays]),
            np.array([play.blind for play in plays]),
            np.array([play.join for play in plays]),
            np.array([play.map.sizes for play in plays], np.int64),
            np.cumsum([0, *(len(play.map.limit) for play in plays)], dtype=np.int64),
            np.concatenate([play.map.limit for play in plays]),
            np.concatenate([play.map.next_row for play in plays]),
        )

    def play(self, numbers: Array, lineup: Array, by: str = "player") -> Outcome:
        """The outcome is valid until this thread plays again."""
        ranking = ranking_of(self.rules)
        if not (self._holdings_settle_hands(lineup) and shortcut.pays(ranking, len(numbers))):
            return self.bet_out(numbers, lineup, by)
        pairs, examples = shortcut.sort_hands(self.setup, ranking, numbers)
        by_pair = Outcome(*(part.copy() for part in self.bet_out(examples, lineup, by)))
        outcome = self._blank_outcome(len(numbers), by)
        shortcut.spread(by_pair, pairs, outcome)
        return outcome

    def _holdings_settle_hands(self, lineup: Array) -> bool:
        predictable = (self.plays[each].is_predictable for each in lineup)
        return self.players == 2 and self.rules.ties == "split" and all(predictable)

    def bet_out(self, numbers: Array, lineup: Array, by: str = "player", log: Log = NO_LOG) -> Outcome:
        """Play every one of the hands move by move."""
        outcome = self._blank_outcome(len(numbers), by)
        kernel.play(self.setup, lineup, numbers, _BLOCK_SPACE(1), outcome, log)
        return outcome

    def _blank_outcome(self, hands: int, by: str) -> Outcome:
        return Outcome(
            _NET_SPACE(self.players, hands),
            _SHARERS_SPACE(self.players, hands),
            _FATE_SPACE(self.players, hands),
            _HANDS_SPACE(self.players if by == "hand" else 0, hands),
            _FIGURES_SPACE(CAPPED + 1 if by == "table" else 0, hands),
        )

    def measure(self, numbers: Array, lineup: Array) -> tuple[Array, int]:
        return self.play(numbers, lineup).net, 0

    def records(self, numbers: Array, lineup: Array) -> list[Record]:
        """Each hand as the log writes it."""
        return [
            record
            for first in range(0, len(numbers), LANES)
            for record in self._block_records(numbers[first : first + LANES], lineup)
        ]

    def _block_records(self, numbers: Array, lineup: Array) -> list[Record]:
        players, count, deck = self.players, len(numbers), ranking_of(self.rules).deck
        log = new_log(self.setup.stakes.replays + 1, players, players * (self.rules.rounds + 3))
        nets = self.bet_out(numbers, lineup, log=log).net.T.tolist()
        deals: list[list[Record]] = [[] for _ in nets]
        for hand, dealt_in, move, paid in zip(*(part[..., :count] for part in log)):
            lanes = np.flatnonzero(dealt_in.any(axis=0))
            cards = deck.hands[hand.T[lanes], ::-1].tolist()
            for lane, hands, seats in zip(lanes.tolist(), cards, dealt_in.T[lanes].tolist()):
                dealt = [[deck.names[card] for card in held] if is_in else None for held, is_in in zip(hands, seats)]
                deals[lane].append({"dealt": dealt, "moves": []})
            made = np.nonzero(move.T)
            for lane, step, code, chips in zip(*(part.tolist() for part in (*made, move.T[made], paid.T[made]))):
                deal = deals[lane][-1]
                name = MOVES[code] if step >= players else "join" if deal["dealt"][step] else "decline"
                deal["moves"].append({"seat": step % players + 1, "move": name, "paid": chips})
        return [
            first | ({"replays": replays} if replays else {}) | {"net": net}
            for (first, *replays), net in zip(deals, nets)
        ]
