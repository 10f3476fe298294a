"""A user's function: making a table of its answers or, if it reads more than a table holds, asking it in play."""

from collections.abc import Collection
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from ...engine.policy import MixBook
from ...errors import show
from ...game.functions import Caller, Function, IllegalMove, Live, SeesTheTable, odds_of
from ..rules import betting
from ..rules.hand import ENDLESS
from ..rules.moves import (
    ALL_IN,
    ANY,
    BLIND,
    CALL,
    DECLINE,
    FOLD,
    JOIN,
    LEAST,
    MOST,
    NAMES,
    NUMBERS,
    SIZED,
    Move,
    code,
    listed,
)
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import SHARE, Rules
from ..rules.situations import PRICE_BANDS, shape
from ..rules.view import NotLookedYet, View
from .stages import stages
from .tabulated import Play, Tabulated

STAY = "stay"

_AMOUNTS = {"min": LEAST, "max": MOST, "any": ANY}


def tabulate(function: Function, rules: Rules, players: int) -> Play:
    caller = Caller(function)
    try:
        with caller.explaining():
            return _table_of_answers(caller, rules, players)
    except SeesTheTable:
        return Live(function)


def _table_of_answers(caller: Caller, rules: Rules, players: int) -> Tabulated:
    ranking, book = ranking_of(rules), MixBook()
    folds = book.number({code(FOLD): 1.0})
    entries = np.full((*shape(rules.rounds, players), len(ranking.holdings)), folds, np.uint32)
    for stage in stages(rules):
        table, legal = entries[stage.cells], tuple(NAMES[move] for move in stage.legal)
        answers: dict[object, int] = {}
        for others, band in product(range(players - 1), range(table.shape[1])):
            price = (band + 0.5) / PRICE_BANDS if stage.has_bet else 0.0
            facts = (legal, stage.round, others + 2, stage.open_stands, stage.room, price, players, rules)
            for holding, held in enumerate(ranking.holdings):
                answer = caller.ask(View(*facts, held))
                if answer not in answers:
                    answers[answer] = book.number(odds_of(answer, partial(_encode, stage.legal, stage.stay)))
                table[others, band, holding] = answers[answer]

    def unseen(legal: tuple[str, str], left: int, cost: float, pot: float) -> float:
        return chance_without_cards(caller, View(legal, 1, left, False, 0, cost / (pot + cost), players, rules, None))

    blind, join, position = np.zeros(players), np.zeros((players, players)), Position.start(rules, players)
    while position.may_blind:
        blind[position.seat] = unseen(("blind", "look"), players, position.hand.blind, position.hand.pot)
        position = position.after(Move(BLIND))
    for tied in range(2, players if rules.ties == "replay" else 0):
        buy_in = 1 / tied if rules.buy_in == SHARE else float(rules.buy_in)
        for joined in range(players - tied):
            join[tied, joined] = unseen(("join", "decline"), tied + joined + 1, buy_in, 1 + joined * buy_in)
    return Tabulated(book.policy(entries), ranking.holding, blind, join)


def chance_without_cards(caller: Caller, view: View) -> float:
    """Of a blind, or of joining. A function that reaches for its cards or a betting move has chosen not to."""
    is_invited = NAMES[DECLINE] in view.legal

    def encode(move: Any) -> int:
        name = move[0] if isinstance(move, tuple) and move else move
        if name not in (*NAMES, STAY) or (name in (NAMES[JOIN], NAMES[DECLINE]) and not is_invited):
            raise IllegalMove(f"{show(move)} is not a legal move; the legal ones are {', '.join(view.legal)}")
        return int(move == NAMES[JOIN if is_invited else BLIND])

    try:
        return odds_of(caller.ask(view), encode).get(1, 0.0)
    except NotLookedYet:
        return 0.0


def choices_in(position: Position, answer: object) -> dict[int, float]:
    """The chance of each code. A move that only a lack of chips rules out is taken, and made legal when played."""
    moves, rich = betting.legal(position.hand, position.stakes), position.hand.copy()
    rich.chips, rich.funded = [ENDLESS] * rich.players, rich.live
    allowed = listed(moves | betting.legal(rich, position.stakes))
    return odds_of(answer, partial(_encode, allowed, betting.cheapest_stay(moves)))


def _encode(legal: Collection[int], stay: int, answer: Any) -> int:
    name, amount = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, "min")
    move = stay if name == STAY else NUMBERS.get(name, -1)
    if move not in legal:
        names = ", ".join([*(NAMES[each] for each in legal), STAY])
        raise IllegalMove(f"{show(answer)} is not a legal move; the legal ones are {names}")
    if amount != "min" and (name == STAY or move not in SIZED):
        raise IllegalMove(f"{show(answer)} is not a legal move; only bet, raise and open take an amount")
    if isinstance(amount, Integral) and int(amount) > 0:
        return int(code(move, min(int(amount), MOST)))
    if amount not in _AMOUNTS:
        raise IllegalMove(f"an amount is a whole number above 0, min, max or any, not {show(amount)}")
    return int(code(CALL if move == ALL_IN else move, _AMOUNTS[amount]))
