"""`bot`: a strategy's moves, for a program in any language."""

from collections.abc import Iterable
from functools import partial
from random import Random

import numpy as np

from ...errors import InputError, blaming
from ...game.bot import Bot, Plays, chosen, dice_for, hand_is_over
from ...game.checking import Record, list_at
from ...game.faults import Fault
from ...inputs.cards import UNKNOWN
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import checked
from ..rules.moves import JOIN, NAMES, SIZED
from ..rules.settings import HAND_SIZE, Rules, RulesSource
from ..rules.state import State
from ..strategy.odds import move_odds
from ..strategy.tabulated import Play
from .check import deals_of, played
from .registry import REGISTRY

MOST_AMOUNTS = 100  # that stand for "any amount" in a reply's odds


def bot(
    strategy: StrategySpec,
    *,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress = lambda share: None,
) -> Bot[Rules]:
    """A bot whose strategy is built for this table."""
    rules, count = Rules.load(rules), checked({"threads": threads}).get("threads")
    size = rules.table_sizes.read("players", players)

    def build(rules: Rules, players: int) -> Play:
        full = max(players, min(size, rules.most_players))
        return REGISTRY.resolve(strategy, rules, full).with_only(players).build(progress, count)

    server = Bot(_answer, build, rules)
    start = State.deal(0, players=size, rules=rules)._position.looked
    move_odds(server.plays(rules, size), start, np.array([0]), lambda *span: span)  # a first question is slow
    return server


def _answer(request: Record, rules: Rules, plays: Plays[Rules]) -> Record:
    state = _state_of(request, rules)
    if state.is_over:
        return hand_is_over(net=None if state._is_undecided else state.result)
    position, deck = state._position, state._ranking.deck
    hand, cards = position.hand, 0  # any cards will do for a player who has seen none
    if not (hand.invited or hand.blind):
        with blaming(f"seat {state.seat} is to move"):
            cards = deck.number_of(deck.read_hand(deals_of(request)[hand.replay]["dealt"][hand.seat]))
    dice = dice_for(request, (position.told, cards))
    found = move_odds(plays(rules, hand.players), position, np.array([cards]), partial(_some_amounts, dice))
    odds = {move: float(chance) for move, (chance,) in found.items() if chance}
    move = chosen(odds, dice)
    logged = {"move": NAMES[move.move], "paid": position.after(move).steps[-1].paid}
    return {
        "seat": state.seat,
        "move": logged | ({"seat": state.seat} if move.move == JOIN else {}),
        "odds": {str(each): chance for each, chance in odds.items()},
        "legal": {NAMES[each]: span if each in SIZED else None for each, span in position.legal.items()},
    }


def _some_amounts(dice: Random, least: int, most: int) -> Iterable[int]:
    return sorted(dice.sample(range(least, most + 1), min(most + 1 - least, MOST_AMOUNTS)))


def _state_of(request: Record, rules: Rules) -> State:
    """Other seats' cards count only for a show or a tie of which the request does not tell the outcome."""

    def check_tie(last: State) -> None:
        if last._position.hand.replay < len(deals_of(request)) - 1 and last.is_over:
            raise InputError("the request has a replay, and the cards do not tie")

    try:
        return played(request, rules, check_tie)[-1]
    except InputError as error:
        with_cards = error
    first, *replays = map(_face_down, deals_of(request))
    try:
        state = played(first | {"replays": replays}, rules)[-1]
    except Fault as fault:
        is_about_cards = fault.kind == "show" or getattr(with_cards, "kind", None) == "replay"
        raise with_cards if is_about_cards else fault from None
    if state._is_undecided:
        raise with_cards
    return state


def _face_down(deal: Record) -> Record:
    dealt = [None if cards is None else [UNKNOWN] * HAND_SIZE for cards in list_at(deal, "dealt")]
    return deal | {"dealt": dealt}
