"""Turning a logged hand of Seka into evidence for an audit.

There are two tests of peeking. At a first move, the seats that are yet to move have given nothing
away, so the probability of being ahead of them is known exactly. That gives `PeekingEvidence`.
After that it depends on how the others play, which is not known. So each `LaterMove` is compared
only with the same player's moves in the same situation.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...game.audit import AuditedHand, LaterMove, PeekingEvidence
from ...game.checking import Record, check_players, required_list
from ...game.significance import DeckShape
from ..rules import betting
from ..rules.deck import NOT_SEEN, mask_of
from ..rules.isomorphism import hand_classes
from ..rules.legality import apply_checked_moves
from ..rules.moves import BET, BLIND, FOLD, LOOK, RAISE, SHOW, Step
from ..rules.position import Position
from ..rules.scoring import Ranking
from ..rules.seats import has_bit
from ..rules.settings import Rules
from ..rules.state import State, dealt_cards, position_of, ranking_in, strengths_of
from .referee import first_state

STRENGTH_BANDS = 8  # a first move is compared with the player's others in the same band
_FOLDS = 0
_STAYS = 1
_RAISES = 2
_FIRST_MOVE_SCORES = {_FOLDS: 0.0, _STAYS: 1.0, _RAISES: 1.5}  # staying in at all says the most

Deal = Sequence[Sequence[int]]  # each seat's card numbers


def observe_hand(record: Record, rules: Rules) -> list[AuditedHand]:
    """Return a list of one `AuditedHand`, as `logged_hands` expects of a referee.

    The moves count up to any fault, and the result is not checked, since leaving out the hands
    that a server gets wrong would bias the rest.
    """
    state = first_state(record, rules)
    deal = dealt_cards(state)[0]
    check_players(record, len(deal))
    deck = DeckShape(rules.deck_size, rules.deck_size)
    if any(NOT_SEEN in cards for cards in deal):
        return [AuditedHand(deck, [None if NOT_SEEN in cards else cards for cards in deal])]

    ranking = ranking_in(state)
    holdings = [ranking.holding_of(cards) for cards in deal]
    levels = [holding.level for holding in holdings]
    distributions = _level_distributions(ranking, deal)
    evidence = []
    later_moves = []
    for position, step in _moves_on_own_cards(state, required_list(record, "moves")):
        boldness = _boldness(step, rules)
        if position.hand.round == 1 and step.seat < len(deal) - 1:
            evidence.append(_first_move_evidence(step.seat, boldness, levels, distributions))
        else:
            situation = _situation(position, ranking, deal[step.seat])
            is_ahead = levels[step.seat] == _best_live_level(position, levels)
            later_moves.append(LaterMove(step.seat, situation, boldness, is_ahead))

    strengths = [holding.beats + holding.ties / 2 for holding in holdings]
    audited = AuditedHand(
        deck, deal, strengths=strengths, evidence=evidence, later_moves=later_moves
    )
    return [audited]


def _moves_on_own_cards(state: State, moves: list[object]) -> Iterator[tuple[Position, Step]]:
    """Yield each move of the first deal made on the player's own cards, with the position before.

    That leaves out blinds, and the moves of players who have seen another hand in a private show.
    The moves end at any fault.
    """
    position = position_of(state)
    seats_in_shows: set[int] = set()
    with suppress(InputError):
        for move in moves:
            if type(move) is not dict or position.is_over or position.hand.replay:
                return
            after, _ = apply_checked_moves(position, iter([move]), strengths_of(state))
            step = after.steps[-1]
            if step.move not in (BLIND, LOOK) and step.seat not in seats_in_shows:
                yield position, step
            if step.move == SHOW:
                seats_in_shows |= {step.seat, betting.show_rival(position.hand)}
            position = after


def _boldness(step: Step, rules: Rules) -> int:
    if step.move == FOLD:
        return _FOLDS
    if step.move == RAISE or (step.move == BET and step.bet > rules.ante):
        return _RAISES
    return _STAYS


def _level_distributions(ranking: Ranking, deal: Deal) -> list[Array]:
    """Return the cumulative distribution of each later seat's level, given the seats before it.

    Entry [seat][level] is the probability that the seat after `seat` holds that level or less.
    """
    masks = ranking.deck.masks
    levels = ranking.level
    removed = ranking.deck.gap
    distributions = []
    for cards in deal[:-1]:
        removed |= mask_of(cards)
        is_possible = masks & removed == 0
        masks = masks[is_possible]
        levels = levels[is_possible]
        counts = np.bincount(levels, minlength=len(ranking.holdings))
        distributions.append(counts.cumsum() / len(levels))
    return distributions


def _first_move_evidence(
    seat: int, boldness: int, levels: list[int], distributions: list[Array]
) -> PeekingEvidence:
    """Return a first move, with the player's luck in being ahead of all who are yet to move.

    Those seats are revealed in turn until one is better. Each adds whether the player is ahead of
    it, less the probability of that, and so a term whose mean is exactly 0.
    """
    own_level = levels[seat]
    luck = 0.0
    variance = 0.0
    for other in range(seat + 1, len(levels)):
        probability = float(distributions[other - 1][own_level])
        seats_after = len(levels) - 1 - other
        weight = probability**seats_after  # roughly the probability of being ahead of those too
        is_ahead = levels[other] <= own_level
        luck += weight * (float(is_ahead) - probability)
        variance += weight**2 * probability * (1 - probability)
        if not is_ahead:
            break
    band = int(STRENGTH_BANDS * distributions[seat][own_level])
    return PeekingEvidence("peeking", seat, luck, variance, _FIRST_MOVE_SCORES[boldness], band)


def _best_live_level(position: Position, levels: list[int]) -> int:
    return max(level for seat, level in enumerate(levels) if has_bit(position.hand.live, seat))


def _situation(position: Position, ranking: Ranking, cards: Sequence[int]) -> Hashable:
    """Return what the player to move knows: the rules, the history, their cards and the stacks.

    The cards count by class and not by strength, since hands of one strength remove different
    cards from the deck, and a good player uses that.
    """
    hand_class = int(hand_classes(ranking).of_hand[ranking.deck.number_of(cards)])
    return position.rules, position.steps, hand_class, _stack_depths(position)


def _stack_depths(position: Position) -> tuple[int, int]:
    """Return the chips of the player to move and of their shortest opponent, in doubling bands.

    Exact stacks would hardly ever come twice in a session. All that can pay the largest bet in
    every round share the top band.
    """
    hand = position.hand
    rules = position.rules
    deep = rules.largest_bet * (rules.rounds + 1)

    def band(chips: int) -> int:
        return (min(chips, deep) // rules.ante).bit_length()

    opponents = [
        chips
        for seat, chips in enumerate(hand.chips)
        if seat != hand.seat and has_bit(hand.live, seat)
    ]
    return band(hand.chips[hand.seat]), band(min(opponents))
