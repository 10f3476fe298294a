"""The words of `play`: what the screen says of a hand.

`players` gives the player in each seat.
"""

import re
from collections.abc import Iterator, Sequence

from ...game.checking import Record
from ...game.play import YOU, action_sentence, player_in_words
from ...phrases import counted, listed
from ...report import Row
from ..logs.referee import logged_deals
from ..rules.betting import show_rival
from ..rules.hand import NOBODY
from ..rules.moves import (
    ALL_IN,
    BLIND,
    DECLINE,
    FOLD,
    LOOK,
    MOVE_NAMES,
    SHOW,
    SIZED_MOVES,
    Step,
)
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from ..rules.settings import Rules
from ..rules.state import State, position_of, starting_stacks
from .wording import decision_in_words, move_in_words

_LOST_SHOW = re.compile(r"show=(\d+)")  # in a history, with the seat that went out

_HOW_BETTING_ENDS = {
    "open": "From round 2, 'open' asks for a showdown, unless somebody raises.",
    "called": "The hands are shown once everybody has called.",
    "pairwise": "From round 2, 'show' compares your cards with the previous player's.",
}


def instructions(rules: Rules) -> str:
    """Return the ante, the joker, how a hand comes to a showdown, and how to type a move."""
    joker = f", and the joker is {rules.joker}" if rules.joker else ""
    return (
        f"The ante is {rules.ante:,}{joker}. {_HOW_BETTING_ENDS[rules.showdown]} "
        "Write a move as in: fold, call, raise 40. With no amount, a bet or raise is the smallest."
    )


def events(before: State | None, after: State, players: list[int]) -> Iterator[str]:
    """Yield the moves between two states, and the showdown of any deal that they end."""
    steps_before = len(position_of(before).steps) if before else 0
    for step in position_of(after).steps[steps_before:]:
        if before and step.loser != NOBODY:
            yield from _private_show_in_words(before, step, players)
        elif step.move != LOOK:
            yield _step_in_words(step, players)
    first_unfinished = len(logged_deals(before.record)) - 1 if before else 0
    *tied_deals, last_deal = logged_deals(after.record)[first_unfinished:]
    for deal in tied_deals:
        yield from _showdown_in_words(after.rules, deal, players)
        yield "A tie. New cards will be dealt for the same pot."
    if after.is_over:
        yield from _showdown_in_words(after.rules, last_deal, players)


def _step_in_words(step: Step, players: list[int]) -> str:
    player = players[step.seat]
    if step.move == SHOW:
        return action_sentence(player, "pay", f"{step.paid} for a show")
    verb, _, rest = move_in_words(step.as_move).partition(" ")
    if step.paid and step.move not in SIZED_MOVES:
        rest = f"{rest} for {step.paid}".strip()
    return action_sentence(player, verb, rest)


def _private_show_in_words(before: State, step: Step, players: list[int]) -> Iterator[str]:
    """Yield who compared cards and who lost. If the person was one, they see the other's cards."""
    rival = show_rival(position_of(before).hand)
    request = f"{step.paid} to compare cards with {player_in_words(players[rival])}"
    yield action_sentence(players[step.seat], "pay", request)
    if YOU in (players[step.seat], players[rival]):
        other = rival if players[step.seat] == YOU else step.seat
        cards = logged_deals(before.record)[-1]["dealt"][other]
        yield action_sentence(players[other], "show", f"you {_cards_in_words(before.rules, cards)}")
    yield action_sentence(players[step.loser], "be", "out")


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
    worth = holding if holding.kind == "trips" else f"{holding.points} points"
    return f"{_with_joker_marked(rules, ' '.join(cards))}, {worth}"


def _with_joker_marked(rules: Rules, text: str) -> str:
    return text.replace(rules.joker, f"{rules.joker}(joker)") if rules.joker else text


def payout(state: State, players: list[int]) -> Iterator[str]:
    """Yield who takes the pot of a finished hand, the rake, and any loss of the person."""
    hand = position_of(state).hand
    for player, won, net in zip(players, hand.won, state.result):
        if won:
            change = f"net {net:+,}" if net else "net 0"
            yield action_sentence(player, "take", f"{won:,} from the pot ({change})")
    if hand.rake:
        yield f"The house takes {hand.rake:,}."
    own = players.index(YOU)
    if not hand.won[own]:
        yield action_sentence(YOU, "lose", f"{-state.result[own]:,}")


def reviewed_decision(row: Row, rules: Rules, players: list[int]) -> str:
    """Return a row of a review in words, with the joker marked and players in place of seats."""

    def name_the_loser(show: re.Match[str]) -> str:
        return f"show ({player_in_words(players[int(show[1]) - 1])} lost)"

    return _with_joker_marked(rules, _LOST_SHOW.sub(name_the_loser, decision_in_words(row)))


def describe_table(state: State, players: list[int]) -> Iterator[str]:
    """Yield the pot and who is still in with what chips, and then the person's cards and chips."""
    view = state.view()
    yield f"  The pot is {view.pot:,}."
    yield f"  Still in: {listed(list(_opponents_still_in(state, players)))}."
    if position_of(state).hand.invited:
        cards = "The cards are dealt again once everyone has answered."
    elif view.holding:
        cards = f"You hold {_cards_in_words(state.rules, view.cards)}."
    else:
        cards = "You have not seen your cards."
    chips = "" if view.chips is None else f" You have {counted(view.chips, 'chip')}."
    yield f"  {cards}{chips}"


def _opponents_still_in(state: State, players: list[int]) -> Iterator[str]:
    """Yield the name of each opponent in the hand, with their chips where there are stacks."""
    hand = position_of(state).hand
    for seat, player in enumerate(players):
        if player == YOU or not has_bit(hand.live, seat):
            continue
        if starting_stacks(state):
            chips = counted(hand.chips[seat], "chip") if hand.chips[seat] else "all-in"
            yield f"{player_in_words(player)} ({chips})"
        else:
            yield player_in_words(player)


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
