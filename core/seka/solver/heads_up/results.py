"""The exact results of two strategies heads-up: every line that they play, weighed by the deals that lead down it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....errors import InputError
from ....game.callbacks import CallbackPolicy
from ...rules.betting import is_past_raising
from ...rules.isomorphism import hand_classes
from ...rules.moves import LOOK, Move
from ...rules.position import Position
from ...rules.scoring import Ranking, ranking_of
from ...rules.seats import bit_count, has_bit, several_bits
from ...rules.settings import Rules
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import AnyPolicy
from .tree import deal_counts

MAX_POSITIONS = 60_000
NET, SQUARE, WIN_SHARE, FOLDED, SHOWN = range(5)
SAMPLE_IT = "leave out --method exact"

_LINES_AT_ONCE = 1024


class ExactResults(NamedTuple):
    """Means a hand."""

    seats: Array  # [seat, NET to SHOWN]
    table: Array  # the figures of simulator/buffers.py
    by_holding: Array  # [seat, holding]: its net


class _Line(NamedTuple):
    end: Position
    is_capped: bool
    reach: tuple[Array, ...]  # [seat, class]: the chance that it plays its part


def check_exact(rules: Rules, players: int) -> None:
    if players != 2:
        raise InputError(
            f"exact figures are for two players, and this table has {players}; {SAMPLE_IT}"
        )
    if rules.ties == "replay":
        raise InputError(
            f"exact figures cannot follow replayed ties; add --ties split, or {SAMPLE_IT}"
        )


def exact_results(
    rules: Rules, plays: Sequence[AnyPolicy], labels: Sequence[str], stacks: Sequence[int] | None
) -> ExactResults:
    """All are by seat."""
    ranking = ranking_of(rules)
    classes, deals = hand_classes(ranking), deal_counts(ranking)
    level, chance = ranking.level[classes.example], deals / deals.sum()
    showdowns = [
        chance * (np.sign(level[:, None] - level) == order) for order in (-1, 0, 1)
    ]  # as seat 1 sees them
    lines, means, net = (
        list(_lines(Position.start(rules, 2, stacks), plays, labels)),
        0,
        np.zeros((2, len(level))),
    )
    for first in range(0, len(lines), _LINES_AT_ONCE):
        some = lines[first : first + _LINES_AT_ONCE]
        one, other = (np.array([line.reach[seat] for line in some]) for seat in (0, 1))
        for strength, met in enumerate(showdowns):
            figures = np.array([_figures(line, strength) for line in some], float)
            held = one * (other @ met.T), other * (one @ met)  # [seat, line, class]
            means += held[0].sum(axis=1) @ figures
            net += [figures[:, seat * (SHOWN + 1) + NET] @ held[seat] for seat in (0, 1)]
    holding = ranking.holding[classes.example]
    by_holding = [
        np.bincount(holding, each) / np.bincount(holding, chance.sum(axis=1)) for each in net
    ]
    seats, table = np.split(means, [2 * (SHOWN + 1)])
    return ExactResults(seats.reshape(2, -1), table, np.array(by_holding))


def _lines(start: Position, plays: Sequence[AnyPolicy], labels: Sequence[str]) -> Iterator[_Line]:
    ranking = ranking_of(start.rules)
    lines = [_Line(start, False, (np.ones(len(hand_classes(ranking).size)),) * 2)]
    for line in lines:  # the list grows as it is read
        at, _, reach = line
        if at.is_over:
            yield line
            continue
        for move, chance in _class_odds(
            plays[at.seat], labels[at.seat], ranking, at, reach[at.seat]
        ).items():
            if (going := reach[at.seat] * chance).any():
                both = (reach[0], going) if at.seat else (going, reach[1])
                lines.append(
                    _Line(at.after(move), is_past_raising(at.hand, at.betting_rules), both)
                )
        if len(lines) > MAX_POSITIONS:
            raise InputError(
                f"{' and '.join(labels)} can reach more than {MAX_POSITIONS:,} positions, which is the limit for "
                f"exact figures; lower --max-bet or --rounds, or {SAMPLE_IT}"
            )


def _class_odds(
    play: AnyPolicy, label: str, ranking: Ranking, position: Position, reach: Array
) -> dict[Move, Array]:
    classes = hand_classes(ranking)
    if not isinstance(play, CallbackPolicy):
        return move_probabilities(play, position, classes.example)
    hands, odds = np.flatnonzero(ranking.deck.dealt & (reach[classes.of_hand] > 0)), {}
    for move, chance in move_probabilities(play, position, hands).items():
        odds[move] = np.zeros(len(reach))
        odds[move][classes.of_hand[hands]] = chance
        if (odds[move][classes.of_hand[hands]] != chance).any():
            raise InputError(
                f"{label} plays hands of equal worth differently, so it has no exact figures; {SAMPLE_IT}"
            )
    return odds


def _figures(line: _Line, strength: int) -> list[float]:
    """Seat 1's, seat 2's and the table's, when seat 1 has the worse hand (0), an equal one or the better."""
    end = line.end.settled([strength, 1])
    hand, figures = end.hand, list[float]()
    for seat, net in enumerate(end.net):
        is_in = has_bit(hand.live, seat)
        figures += [
            net,
            net * net,
            has_bit(hand.winners, seat) / bit_count(hand.winners),
            not is_in,
            several_bits(hand.live),
        ]
    moves = sum(step.move != LOOK for step in end.steps)
    return [
        *figures,
        sum(hand.paid),
        moves,
        hand.rake,
        several_bits(hand.live),
        several_bits(hand.winners),
        line.is_capped,
    ]
