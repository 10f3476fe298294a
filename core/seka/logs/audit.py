"""What a logged hand of Seka tells an audit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...game.audit import AuditedHand, PeekingEvidence
from ...game.checking import Record, check_players, required_list
from ...game.significance import DeckShape
from ..rules.deck import NOT_SEEN, mask_of
from ..rules.legality import apply_checked_moves
from ..rules.moves import BET, BLIND, FOLD, LOOK, RAISE, Step
from ..rules.scoring import Ranking
from ..rules.settings import Rules
from ..rules.state import State, dealt_cards, position_of, ranking_in, strengths_of
from .referee import first_state

STRENGTH_BANDS = 8  # of a hand's strength, in each of which a player has a habit


def observe_hand(record: Record, rules: Rules) -> list[AuditedHand]:
    """The result is not checked: leaving out the hands that a server pays wrongly would bias the rest."""
    state = first_state(record, rules)
    deal, ranking, deck = (
        dealt_cards(state)[0],
        ranking_in(state),
        DeckShape(rules.deck_size, rules.deck_size),
    )
    check_players(record, len(deal))
    if any(NOT_SEEN in cards for cards in deal):
        return [AuditedHand(deck, [None if NOT_SEEN in cards else cards for cards in deal])]
    strengths = [holding.beats + holding.ties / 2 for holding in map(ranking.holding_of, deal)]
    levels, odds = (
        [ranking.holding_of(cards).level for cards in deal],
        _odds_of_each_level(ranking, deal),
    )
    clues = [
        _clue(step, levels, odds, rules)
        for step in _first_round(state, required_list(record, "moves"))
    ]
    return [AuditedHand(deck, deal, strengths=strengths, clues=clues)]


def _first_round(state: State, moves: list[object]) -> Iterator[Step]:
    """Each first move that was made on seen cards, with somebody yet to move. It ends at any fault."""
    position = position_of(state)
    with suppress(InputError):
        for move in moves:
            hand = position.hand
            if (
                type(move) is not dict
                or hand.replay
                or hand.round > 1
                or not 0 <= hand.seat < hand.players - 1
            ):
                return
            position, _ = apply_checked_moves(position, iter([move]), strengths_of(state))
            if position.steps[-1].move not in (BLIND, LOOK):
                yield position.steps[-1]


def _odds_of_each_level(ranking: Ranking, deal: Sequence[Sequence[int]]) -> list[Array]:
    """[seat - 1][level]: the chance that a seat holds that level or less, given the cards of all the seats before."""
    masks, levels, odds = ranking.deck.masks, ranking.level, []
    out = ranking.deck.gap
    for cards in deal[:-1]:
        out |= mask_of(cards)
        is_left = masks & out == 0
        masks, levels = masks[is_left], levels[is_left]
        odds.append(np.bincount(levels, minlength=len(ranking.holdings)).cumsum() / len(levels))
    return odds


def _clue(step: Step, levels: list[int], odds: list[Array], rules: Rules) -> PeekingEvidence:
    """The luck is in being ahead of all who are yet to move. Each of them adds a surprise whose mean is exactly 0."""
    own, luck, variance = levels[step.seat], 0.0, 0.0
    for other in range(step.seat + 1, len(levels)):
        chance = float(odds[other - 1][own])
        worth = chance ** (
            len(levels) - 1 - other
        )  # roughly the chance of being ahead of the rest too
        luck += worth * ((levels[other] <= own) - chance)
        variance += worth**2 * chance * (1 - chance)
        if levels[other] > own:
            break
    is_bold = step.move == RAISE or (step.move == BET and step.bet > rules.ante)
    choice = (step.move != FOLD) + is_bold / 2
    return PeekingEvidence(
        "peeking", step.seat, luck, variance, choice, int(STRENGTH_BANDS * odds[step.seat][own])
    )
