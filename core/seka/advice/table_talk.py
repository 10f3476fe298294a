"""The words of `play`: what the screen says of a hand, and what the person may type.

`players` gives the player in each seat.
"""

import re
from collections.abc import Iterator, Sequence

from ...errors import InputError
from ...game.checking import Record
from ...game.play import action_sentence, complete_word
from ..logs.referee import logged_deals
from ..rules.hand import NOBODY
from ..rules.history import read_move
from ..rules.legality import NamedMove
from ..rules.moves import (
    ALL_IN,
    BLIND,
    DECLINE,
    FOLD,
    LOOK,
    MOVE_NAMES,
    MOVE_NUMBERS,
    SHOW,
    SIZED_MOVES,
    Step,
)
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.state import State, position_of
from .wording import move_in_words, move_name_in_words

# What may stand between a move and its amount, as in "raise=40", "raise to 40" or "r40".
_BEFORE_AMOUNT = re.compile(r"(?: ?= ?| to | at | |)(?=\d|min$|max$)")


def instructions(rules: Rules) -> str:
    """Return how to type a move, and which card is the joker."""
    how = (
        "Write a move as in: fold, call, raise 40. "
        "With no amount, a bet, raise or open is the smallest."
    )
    return f"{how} The joker is {rules.joker}." if rules.joker else how


def events(before: State | None, after: State, players: list[int]) -> Iterator[str]:
    """Yield the moves between two states, and the showdown of any deal that they end."""
    steps_before = len(position_of(before).steps) if before else 0
    for step in position_of(after).steps[steps_before:]:
        if step.move != LOOK:
            yield _step_in_words(step, players)
    first_unfinished = len(logged_deals(before.record)) - 1 if before else 0
    *tied_deals, last_deal = logged_deals(after.record)[first_unfinished:]
    for deal in tied_deals:
        yield from _showdown_in_words(after.rules, deal, players)
        yield "A tie: the pot is played for again."
    if after.is_over:
        yield from _showdown_in_words(after.rules, last_deal, players)


def _step_in_words(step: Step, players: list[int]) -> str:
    player = players[step.seat]
    if step.move == SHOW:
        request = action_sentence(player, "ask", f"for a show, for {step.paid}")
        if step.loser == NOBODY:
            return request
        return f"{request} {action_sentence(players[step.loser], 'lose', 'the show')}"
    verb, _, rest = move_in_words(step.as_move).partition(" ")
    if step.paid and step.move not in SIZED_MOVES:
        rest = f"{rest} for {step.paid}".strip()
    return action_sentence(player, verb, rest)


def _showdown_in_words(rules: Rules, deal: Record, players: list[int]) -> Iterator[str]:
    """Yield the cards of those who are left in a logged deal, unless only one is."""
    out = {move["seat"] for move in deal["moves"] if move["move"] == "fold"}
    out |= {move["loser"] for move in deal["moves"] if "loser" in move}
    left = {seat: cards for seat, cards in enumerate(deal["dealt"], 1) if cards and seat not in out}
    if len(left) > 1:
        for seat, cards in left.items():
            yield action_sentence(players[seat - 1], "show", _cards_in_words(rules, cards))


def _cards_in_words(rules: Rules, cards: Sequence[str]) -> str:
    holding = ranking_of(rules).holding_named(cards)
    return f"{' '.join(cards)} ({holding if holding.kind == 'trips' else holding.points})"


def describe_table(state: State, players: list[int]) -> Iterator[str]:
    """Yield the pot and who is still in, and then the person's cards and chips."""
    view = state.view()
    others = [str(players[seat - 1]) for seat in view.seats_in if seat != view.seat]
    noun = "players" if len(others) > 1 else "player"
    yield f"  The pot is {view.pot:,}. Still in: {noun} {', '.join(others)}."
    if position_of(state).hand.invited:
        cards = "The cards are dealt again once everyone has answered."
    elif view.holding:
        cards = f"You hold {_cards_in_words(state.rules, view.cards)}."
    else:
        cards = "You have not seen your cards."
    chips = "" if view.chips is None else f" You have {view.chips:,} chips."
    yield f"  {cards}{chips}"


def legal_moves_in_words(state: State) -> str:
    """Return the moves with their amounts or prices, such as "fold, call (10), raise 20-100"."""
    position = position_of(state)
    hand = position.hand
    prices = {BLIND: hand.blind, ALL_IN: hand.chips[hand.seat], LOOK: 0, FOLD: 0, DECLINE: 0}
    offers = []
    for move, (least, most) in position.legal.items():
        name = MOVE_NAMES[move]
        if move in SIZED_MOVES:
            offers.append(f"{name} {least}-{most}" if most > least else f"{name} {least}")
        else:
            price = prices.get(move, state.view().to_call)
            offers.append(f"{name} ({price})" if price else name)
    return ", ".join(offers)


def read_typed_move(text: str, state: State) -> NamedMove:
    """Return the legal move that was typed, or raise an InputError.

    A number alone bets it or raises to it. A betting move in place of a blind implies a look.
    """
    typed, _, amount = _BEFORE_AMOUNT.sub("=", text, count=1).partition("=")
    if typed in ("all in", "allin"):
        typed = MOVE_NAMES[ALL_IN]
    looked = position_of(state).after_looking
    after_looking = [MOVE_NAMES[move] for move in looked.legal]
    is_legal_now = not amount and any(word.startswith(typed) for word in state.legal)
    if not typed:
        typed = "bet" if "bet" in after_looking else "raise"
    name = complete_word(typed, state.legal if is_legal_now else after_looking)
    if MOVE_NUMBERS[name] not in SIZED_MOVES:
        return name
    move = read_move(f"{name}={amount}" if amount else name, looked)
    if move is None:
        least, most = looked.amount_range(MOVE_NUMBERS[name])
        larger = f", or any amount up to {most}" if most > least else ""
        raise InputError(f"You can {move_name_in_words(name, least)}{larger}")
    return name, move.amount
