"""What a user's Seka strategy is shown, and how its answers become a table."""

from functools import partial
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ...engine.policy import MixBook
from ...errors import show
from ...game.functions import Caller, Function, IllegalMove, odds_of
from ..rules.lane_betting import ANY, FOLD, LEAST, MOST, MOVES, SIZED_MOVES, blind_costs, code
from ..rules.scoring import Holding, ranking_of
from ..rules.settings import Rules
from .situations import PRICE_BANDS, Stage, shape, stages
from .tabulated import Play

STAY = "stay"

_AMOUNTS = {"min": LEAST, "max": MOST, "any": ANY}


class _NotLookedYet(BaseException):
    """Raised when a strategy reads cards that it has not seen. It is no Exception, so nothing swallows it."""


class View(NamedTuple):
    """A player's holding and the betting situation. Before a blind or a replay there are no cards to read."""

    legal: tuple[str, ...]
    round: int  # from 1; all the rounds after `rules.rounds` show as the first of them
    players_left: int  # this player included
    open_stands: bool
    room: int  # how many times the bet can still double; 3 stands for more too
    price: float  # what staying costs, over the pot with that cost in it: the middle of a band 0.05 wide
    players: int
    rules: Rules
    holding: Holding | None

    @property
    def _seen(self) -> Holding:
        if self.holding is None:
            raise _NotLookedYet
        return self.holding

    @property
    def kind(self) -> str:
        return self._seen.kind

    @property
    def points(self) -> int:
        return self._seen.points

    @property
    def beats(self) -> float:
        """The share of all hands that are weaker."""
        return self._seen.beats

    @property
    def ties(self) -> float:
        """The share of all hands that are as strong."""
        return self._seen.ties

    def __str__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in zip(self._fields[:6], self))
        return f"{self.holding or 'cards unseen'}, {facts}"


def tabulate(function: Function, rules: Rules, players: int) -> Play:
    ranking, book = ranking_of(rules), MixBook()
    entries = np.full((*shape(rules, players), len(ranking.holdings)), book.number({code(FOLD): 1.0}), np.uint32)
    blind, join = np.zeros(players), np.zeros((players, players))
    caller = Caller(function)
    with caller.explaining():
        for stage in stages(rules):
            table, legal = entries[stage.cells], tuple(MOVES[move] for move in stage.legal)
            answers: dict[object, int] = {}
            for others, band in product(range(players - 1), range(table.shape[1])):
                price = (band + 0.5) / PRICE_BANDS if stage.has_bet else 0.0
                facts = (legal, stage.round, others + 2, stage.open_stands, stage.room, price, players, rules)
                for holding, held in enumerate(ranking.holdings):
                    answer = caller.ask(View(*facts, held))
                    if answer not in answers:
                        answers[answer] = book.number(odds_of(answer, partial(_encode, stage)))
                    table[others, band, holding] = answers[answer]

        def unseen(legal: tuple[str, str], left: int, cost: float, pot: float) -> float:
            view = View(legal, 1, left, False, 0, cost / (pot + cost), players, rules, None)
            return _chance_without_cards(caller, view)

        costs = blind_costs(rules, players)
        for seat, cost in enumerate(costs):
            if cost:
                blind[seat] = unseen(("blind", "look"), players, cost, rules.ante * players + sum(costs[:seat]))
        for tied in range(2, players if rules.ties == "replay" else 0):
            for joined in range(players - tied):
                buy_in = float(rules.buy_in)
                join[tied, joined] = unseen(("join", "decline"), tied + joined + 1, buy_in, 1 + joined * buy_in)
    return Play(book.policy(entries), ranking.holding, blind, join)


def _chance_without_cards(caller: Caller, view: View) -> float:
    """A function that reaches for its cards, or for a betting move, has chosen to look or to decline."""

    def encode(move: Any) -> int:
        if (move[0] if isinstance(move, tuple) and move else move) not in (*view.legal, *MOVES[1:], STAY):
            raise IllegalMove(f"{show(move)} is not a legal move; the legal ones are {', '.join(view.legal)}")
        return int(move == view.legal[0])

    try:
        return odds_of(caller.ask(view), encode).get(1, 0.0)
    except _NotLookedYet:
        return 0.0


def _encode(stage: Stage, answer: Any) -> int:
    name, amount = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, "min")
    legal = {MOVES[move]: move for move in stage.legal} | {STAY: stage.stay}
    if name not in legal:
        raise IllegalMove(f"{show(answer)} is not a legal move; the legal ones are {', '.join(legal)}")
    if amount != "min" and (name == STAY or legal[name] not in SIZED_MOVES):
        raise IllegalMove(f"{show(answer)} is not a legal move; only bet, raise and open take an amount")
    if isinstance(amount, Integral) and int(amount) > 0:
        return code(legal[name], min(int(amount), MOST))
    if amount not in _AMOUNTS:
        raise IllegalMove(f"an amount is a whole number above 0, min, max or any, not {show(amount)}")
    return code(legal[name], _AMOUNTS[amount])
