"""Turning a user's function into a policy.

The function is asked about every situation and holding, and its answers become a table. If it reads
more of the view than those, it is kept as a callback policy instead, and asked during play.
"""

from collections.abc import Collection
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from ...engine.arrays import Array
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
from .stages import Stage, stages
from .tabular import AnyPolicy, TabularPolicy

STAY = "stay"  # the answer that stands for the cheapest way to stay in

_AMOUNTS = {"min": MIN_AMOUNT, "max": MAX_AMOUNT, "any": ANY_AMOUNT}


def tabulate(function: StrategyFunction, rules: Rules, players: int) -> AnyPolicy:
    """Return a table of a function's answers, or a callback policy if no table can hold them."""
    caller = FunctionCaller(function)
    try:
        with caller.reporting_errors():
            return _table_of_answers(caller, rules, players)
    except NeedsCallback:
        return CallbackPolicy(function)


def _table_of_answers(caller: FunctionCaller, rules: Rules, players: int) -> TabularPolicy:
    ranking = ranking_of(rules)
    index = MixedStrategyIndex()
    always_fold = index.number({move_code(FOLD): 1.0})  # for the situations that cannot occur
    shape = (*situations_shape(rules.rounds, players), len(ranking.holdings))
    entries = np.full(shape, always_fold, np.uint32)
    for stage in stages(rules):
        _fill_stage(caller, rules, stage, index, entries[stage.cells])
    blind = _blind_probabilities(caller, rules, players)
    join = _join_probabilities(caller, rules, players)
    return TabularPolicy(index.policy(entries), ranking.holding, blind, join)


def _fill_stage(
    caller: FunctionCaller, rules: Rules, stage: Stage, index: MixedStrategyIndex, entries: Array
) -> None:
    """Fill `entries[players left - 2, band, holding]` with the numbers of a function's answers."""
    holdings = ranking_of(rules).holdings
    players = len(entries) + 1
    legal = tuple(MOVE_NAMES[move] for move in stage.legal)
    encode = partial(_encode, stage.legal, stage.stay)
    numbers: dict[object, int] = {}
    for players_left, band in product(range(2, players + 1), range(entries.shape[1])):
        price = (band + 0.5) / PRICE_BANDS if stage.has_bet else 0.0
        situation = (legal, stage.round, players_left, stage.open_stands, stage.room, price)
        row = entries[players_left - 2, band]
        for column, holding in enumerate(holdings):
            answer = caller.ask(View(*situation, players, rules, holding))
            if answer not in numbers:
                numbers[answer] = index.number(answer_probabilities(answer, encode))
            row[column] = numbers[answer]


def _blind_probabilities(caller: FunctionCaller, rules: Rules, players: int) -> Array:
    """Return [seat]: the probability of a blind, when all the earlier seats have bet blind."""
    blind = np.zeros(players)
    position = Position.start(rules, players)
    while position.may_blind:
        hand = position.hand
        view = _unseen_view(("blind", "look"), players, hand.blind, hand.pot, players, rules)
        blind[position.seat] = ask_blind_or_join(caller, view)
        position = position.after(Move(BLIND))
    return blind


def _join_probabilities(caller: FunctionCaller, rules: Rules, players: int) -> Array:
    """Return [players tied, players who have joined]: the probability of joining a replay."""
    join = np.zeros((players, players))
    if rules.ties != "replay":
        return join
    for tied in range(2, players):
        # The buy-in and the pot are measured in tied pots.
        buy_in = 1 / tied if rules.buy_in == SHARED_BUY_IN else float(rules.buy_in)
        for joined in range(players - tied):
            pot = 1 + joined * buy_in
            view = _unseen_view(("join", "decline"), tied + joined + 1, buy_in, pot, players, rules)
            join[tied, joined] = ask_blind_or_join(caller, view)
    return join


def _unseen_view(
    legal: tuple[str, str], players_left: int, cost: float, pot: float, players: int, rules: Rules
) -> View:
    return View(
        legal=legal,
        round=1,
        players_left=players_left,
        open_stands=False,
        room=0,
        price=cost / (pot + cost),
        players=players,
        rules=rules,
        holding=None,
    )


def ask_blind_or_join(caller: FunctionCaller, view: View) -> float:
    """Return the probability that a function bets blind, or joins a replay.

    A function that reads its cards, or answers with a betting move, has chosen not to.
    """
    is_invited = MOVE_NAMES[DECLINE] in view.legal
    accepting = MOVE_NAMES[JOIN if is_invited else BLIND]

    def accepts(move: Any) -> int:
        name = move[0] if isinstance(move, tuple) and move else move
        answers_invitation = name in (MOVE_NAMES[JOIN], MOVE_NAMES[DECLINE])
        if name not in (*MOVE_NAMES, STAY) or (answers_invitation and not is_invited):
            raise _illegal(move, f"the legal ones are {', '.join(view.legal)}")
        return int(move == accepting)

    try:
        return answer_probabilities(caller.ask(view), accepts).get(1, 0.0)
    except NotLookedYet:
        return 0.0


def answer_choices(position: Position, answer: object) -> dict[int, float]:
    """Return the probability of each code in a function's answer to a betting position.

    A move that only a lack of chips rules out is accepted, and made legal when it is played.
    """
    rich = position.hand.copy()
    rich.chips = [UNLIMITED_CHIPS] * rich.players
    rich.funded = rich.live
    moves = betting.legal_moves(position.hand, position.betting_rules)
    allowed = moves_in_mask(moves | betting.legal_moves(rich, position.betting_rules))
    return answer_probabilities(answer, partial(_encode, allowed, betting.cheapest_stay(moves)))


def _encode(legal: Collection[int], stay: int, answer: Any) -> int:
    """Return the code of one move of an answer, such as `"call"` or `("raise", "max")`."""
    has_amount = isinstance(answer, tuple) and len(answer) == 2
    name, amount = answer if has_amount else (answer, "min")
    move = stay if name == STAY else MOVE_NUMBERS.get(name)
    if move not in legal:
        names = [MOVE_NAMES[legal_move] for legal_move in legal]
        raise _illegal(answer, f"the legal ones are {', '.join([*names, STAY])}")
    if amount != "min" and (name == STAY or move not in SIZED_MOVES):
        raise _illegal(answer, "only bet, raise and open take an amount")
    if isinstance(amount, Integral) and int(amount) > 0:
        return int(move_code(move, min(int(amount), MAX_AMOUNT)))
    if amount not in _AMOUNTS:
        raise IllegalMove(
            f"an amount is a whole number above 0, min, max or any, not {brief_repr(amount)}"
        )
    # A call that the player cannot afford is played as all-in.
    return int(move_code(CALL if move == ALL_IN else move, _AMOUNTS[amount]))


def _illegal(answer: object, reason: str) -> IllegalMove:
    return IllegalMove(f"{brief_repr(answer)} is not a legal move; {reason}")
