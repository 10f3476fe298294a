"""What the moves and the shown cards of a hand reveal of how each seat plays.

A log and a notebook both become an `ObservedHand`. stats.py counts those, and models.py fits a
strategy to the `ObservedDeal`s in them.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ...game.checking import LoggedHand, players_of
from ..rules import betting, pots
from ..rules.deck import NOT_SEEN
from ..rules.hand import NOBODY
from ..rules.moves import BLIND, FOLD, LOOK, Step
from ..rules.position import Position
from ..rules.scoring import Ranking, ranking_of
from ..rules.seats import has_bit, several_bits
from ..rules.state import dealt_cards, is_undecided, position_of

MadeMove = tuple[Position, Step]  # a move, after the position in which it was made


class ObservedHand(NamedTuple):
    """One hand, as far as its record tells it. Seats count from 0."""

    players: Sequence[str | None]  # by seat; None for a player with no name
    line: Sequence[Position]  # from the start; it may skip looks, and stop before the end
    cards: Sequence[Mapping[int, int]]  # for each deal, the number of each known hand, by seat
    nets: Sequence[int | None]  # by seat; None where it is not known


class ObservedDeal(NamedTuple):
    """One seat's moves on the cards of one deal, and the holdings that those cards may be."""

    moves: list[MadeMove]  # those made with cards seen
    holdings: range  # indices into `Ranking.holdings`


def observed_in_log(hand: LoggedHand) -> ObservedHand:
    """Return a hand of a log, which `referee` has passed."""
    last = hand.states[-1]
    end = position_of(last)
    deck = ranking_of(last.rules).deck
    cards = []
    for deal in dealt_cards(last):
        known = {seat: held for seat, held in enumerate(deal) if held and NOT_SEEN not in held}
        cards.append({seat: deck.number_of(held) for seat, held in known.items()})
    nets: list[int | None] = list(end.net)
    if is_undecided(last):
        nets = [None if has_bit(end.hand.live, seat) else net for seat, net in enumerate(nets)]
    return ObservedHand(players_of(hand), list(map(position_of, hand.states)), cards, nets)


def moves_made(hand: ObservedHand) -> Iterator[MadeMove]:
    """Yield every move, with the looks that a log leaves out."""
    for before, after in pairwise(hand.line):
        step = after.steps[-1]
        if before.may_blind and step.move not in (BLIND, LOOK):
            looked = before.after_looking
            yield before, looked.steps[-1]
            yield looked, step
        else:
            yield before, step


def observed_deals(
    hand: ObservedHand, moves: Sequence[MadeMove]
) -> Iterator[tuple[int, ObservedDeal]]:
    """Yield each seat that moved with cards seen, once for each deal. `moves` is `moves_made`.

    Deals in which the cards stayed hidden count too. Without them only the hands that were good
    enough to reach a showdown would be left.
    """
    ranking = ranking_of(hand.line[0].rules)
    by_deal: dict[tuple[int, int], list[MadeMove]] = {}
    for before, step in moves:
        if not (before.may_blind or before.hand.invited):
            by_deal.setdefault((step.replay, step.seat), []).append((before, step))
    for (replay, seat), own_moves in by_deal.items():
        known = hand.cards[replay] if replay < len(hand.cards) else {}
        if seat in known:
            holding = int(ranking.holding[known[seat]])
            holdings = range(holding, holding + 1)
        else:
            holdings = _possible_holdings(ranking, seat, known, _comparisons(hand, moves, replay))
        yield seat, ObservedDeal(own_moves, holdings)


class _Comparison(NamedTuple):
    """Two seats whose cards were compared."""

    winner: int
    loser: int
    least_lead: int  # in levels: 0 if the winner would have won with an equal hand too


def _comparisons(
    hand: ObservedHand, moves: Sequence[MadeMove], replay: int
) -> Iterator[_Comparison]:
    """Yield the results of a deal's private shows and, if the deal is the last, of its showdown."""
    for before, step in moves:
        if step.replay == replay and step.loser != NOBODY:
            rival = betting.show_rival(before.hand)
            if step.loser == rival:
                yield _Comparison(step.seat, rival, 1)
            else:
                yield _Comparison(rival, step.seat, 0)

    end = hand.line[-1].hand
    has_side_pots = end.live != end.funded
    if replay != end.replay or has_side_pots or not hand.line[-1].is_over:
        return
    winners = []
    losers = []
    for seat, net in enumerate(hand.nets):
        if net is None or not has_bit(end.live, seat):
            continue
        if net > -end.paid[seat]:
            winners.append(seat)
        else:
            losers.append(seat)
    for winner in winners:
        for loser in losers:
            yield _Comparison(winner, loser, 1)


def _possible_holdings(
    ranking: Ranking, seat: int, known: Mapping[int, int], comparisons: Iterator[_Comparison]
) -> range:
    """Return the holdings that fit a hidden hand's wins and losses against the known hands."""
    levels = ranking.level_of_holding
    least = 0
    most = int(levels[-1])
    for winner, loser, lead in comparisons:
        if winner == seat and loser in known:
            least = max(least, int(ranking.level[known[loser]]) + lead)
        elif loser == seat and winner in known:
            most = min(most, int(ranking.level[known[winner]]) - lead)
    fitting = range(levels.searchsorted(least), levels.searchsorted(most, side="right"))
    return fitting or range(len(levels))  # nothing checks a notebook's shows against its cards


def showdowns(hand: ObservedHand, moves: Sequence[MadeMove]) -> list[bool | None]:
    """Return by seat whether its first cards were compared, or None if the record stops too soon.

    As in `simulate`, a private show counts for both of its players, unless they fold later.
    """
    start = hand.line[0].hand
    live = start.live
    folded = 0
    compared = 0
    for before, step in moves:
        if step.replay:
            break
        if step.move == FOLD:
            folded |= 1 << step.seat
            live &= ~folded
        elif step.loser != NOBODY:
            compared |= 1 << step.seat | 1 << betting.show_rival(before.hand)
            live &= ~(1 << step.loser)
    end = hand.line[-1]
    is_finished = end.is_over or end.hand.replay > 0
    if several_bits(live):
        compared |= live
    return [
        has_bit(compared & ~folded, seat) if is_finished or not has_bit(live, seat) else None
        for seat in range(start.players)
    ]


def estimated_nets(hand: ObservedHand) -> list[Fraction | int]:
    """Return each seat's net. Those whose nets are not known share the rest of the pot equally.

    Leaving such hands out would be biased: it would drop a player's showdowns and keep their folds.
    """
    end = hand.line[-1]
    so_far = end.net
    rest = end.hand.pot - pots.rake(end.betting_rules, end.hand.pot, end.hand.rake)
    sharers = []
    for seat, net in enumerate(hand.nets):
        if net is not None:
            rest -= net - so_far[seat]
        elif has_bit(end.hand.live, seat):
            sharers.append(seat)
    nets: list[Fraction | int] = []
    for seat, net in enumerate(hand.nets):
        if seat in sharers:
            nets.append(so_far[seat] + Fraction(rest, len(sharers)))
        else:
            nets.append(so_far[seat] if net is None else net)
    return nets
