"""A user's function: making a table of its answers or, if it reads more than a table holds, asking it in play."""

from collections.abc import Collection
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from ...engine.policy import MixedStrategyIndex
from ...errors import brief_repr
from ...game.callbacks import (
    CallbackPolicy,
    FunctionCaller,
    IllegalMove,
    NeedsCallback,
    StrategyFunction,
    answer_probabilities,
)
from ..rules import betting
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.moves import (
    ALL_IN,
    ANY_AMOUNT,
    BLIND,
    CALL,
    DECLINE,
    FOLD,
    JOIN,
    MAX_AMOUNT,
    MIN_AMOUNT,
    MOVE_NAMES,
    MOVE_NUMBERS,
    SIZED_MOVES,
    Move,
    move_code,
    moves_in_mask,
)
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import SHARED_BUY_IN, Rules
from ..rules.situations import PRICE_BANDS, situations_shape
from ..rules.view import NotLookedYet, View
from .stages import stages
from .tabular import AnyPolicy, TabularPolicy

STAY = "stay"

_AMOUNTS = {"min": MIN_AMOUNT, "max": MAX_AMOUNT, "any": ANY_AMOUNT}


def tabulate(function: StrategyFunction, rules: Rules, players: int) -> AnyPolicy:
    caller = FunctionCaller(function)
    try:
        with caller.reporting_errors():
            return _table_of_answers(caller, rules, players)
    except NeedsCallback:
        return CallbackPolicy(function)


def _table_of_answers(caller: FunctionCaller, rules: Rules, players: int) -> TabularPolicy:
    ranking, book = ranking_of(rules), MixedStrategyIndex()
    folds = book.number({move_code(FOLD): 1.0})
    entries = np.full(
        (*situations_shape(rules.rounds, players), len(ranking.holdings)), folds, np.uint32
    )
    for stage in stages(rules):
        table, legal = entries[stage.cells], tuple(MOVE_NAMES[move] for move in stage.legal)
        answers: dict[object, int] = {}
        for others, band in product(range(players - 1), range(table.shape[1])):
            price = (band + 0.5) / PRICE_BANDS if stage.has_bet else 0.0
            facts = (
                legal,
                stage.round,
                others + 2,
                stage.open_stands,
                stage.room,
                price,
                players,
                rules,
            )
            for holding, held in enumerate(ranking.holdings):
                answer = caller.ask(View(*facts, held))
                if answer not in answers:
                    answers[answer] = book.number(
                        answer_probabilities(answer, partial(_encode, stage.legal, stage.stay))
                    )
                table[others, band, holding] = answers[answer]

    def unseen(legal: tuple[str, str], left: int, cost: float, pot: float) -> float:
        return ask_blind_or_join(
            caller, View(legal, 1, left, False, 0, cost / (pot + cost), players, rules, None)
        )

    blind, join, position = (
        np.zeros(players),
        np.zeros((players, players)),
        Position.start(rules, players),
    )
    while position.may_blind:
        blind[position.seat] = unseen(
            ("blind", "look"), players, position.hand.blind, position.hand.pot
        )
        position = position.after(Move(BLIND))
    for tied in range(2, players if rules.ties == "replay" else 0):
        buy_in = 1 / tied if rules.buy_in == SHARED_BUY_IN else float(rules.buy_in)
        for joined in range(players - tied):
            join[tied, joined] = unseen(
                ("join", "decline"), tied + joined + 1, buy_in, 1 + joined * buy_in
            )
    return TabularPolicy(book.policy(entries), ranking.holding, blind, join)


def ask_blind_or_join(caller: FunctionCaller, view: View) -> float:
    """Of a blind, or of joining. A function that reaches for its cards or a betting move has chosen not to."""
    is_invited = MOVE_NAMES[DECLINE] in view.legal

    def encode(move: Any) -> int:
        name = move[0] if isinstance(move, tuple) and move else move
        if name not in (*MOVE_NAMES, STAY) or (
            name in (MOVE_NAMES[JOIN], MOVE_NAMES[DECLINE]) and not is_invited
        ):
            raise IllegalMove(
                f"{brief_repr(move)} is not a legal move; the legal ones are {', '.join(view.legal)}"
            )
        return int(move == MOVE_NAMES[JOIN if is_invited else BLIND])

    try:
        return answer_probabilities(caller.ask(view), encode).get(1, 0.0)
    except NotLookedYet:
        return 0.0


def answer_choices(position: Position, answer: object) -> dict[int, float]:
    """The chance of each code. A move that only a lack of chips rules out is taken, and made legal when played."""
    moves, rich = betting.legal_moves(position.hand, position.betting_rules), position.hand.copy()
    rich.chips, rich.funded = [UNLIMITED_CHIPS] * rich.players, rich.live
    allowed = moves_in_mask(moves | betting.legal_moves(rich, position.betting_rules))
    return answer_probabilities(answer, partial(_encode, allowed, betting.cheapest_stay(moves)))


def _encode(legal: Collection[int], stay: int, answer: Any) -> int:
    name, amount = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, "min")
    move = stay if name == STAY else MOVE_NUMBERS.get(name, -1)
    if move not in legal:
        names = ", ".join([*(MOVE_NAMES[each] for each in legal), STAY])
        raise IllegalMove(f"{brief_repr(answer)} is not a legal move; the legal ones are {names}")
    if amount != "min" and (name == STAY or move not in SIZED_MOVES):
        raise IllegalMove(
            f"{brief_repr(answer)} is not a legal move; only bet, raise and open take an amount"
        )
    if isinstance(amount, Integral) and int(amount) > 0:
        return int(move_code(move, min(int(amount), MAX_AMOUNT)))
    if amount not in _AMOUNTS:
        raise IllegalMove(
            f"an amount is a whole number above 0, min, max or any, not {brief_repr(amount)}"
        )
    return int(move_code(CALL if move == ALL_IN else move, _AMOUNTS[amount]))
