"""How a match stands before each of its hands, for grading moves by the match."""

from dataclasses import replace
from typing import NamedTuple, Self

from ...game.checking import LoggedHand, players_of
from ...game.review import Ungradable
from ..rules.settings import Rules, match_is_over
from ..rules.state import known_scores


class Standing(NamedTuple):
    """A match at the start of a hand."""

    totals: tuple[int, ...]  # by seat
    rules: Rules  # in which `holes` counts only this hand and those after it

    @classmethod
    def after(cls, hands_played: int, totals: tuple[int, ...], rules: Rules) -> Self:
        """Return the standing of a match under `rules` after so many hands."""
        if rules.holes:
            rules = replace(rules, holes=rules.holes - hands_played)
        return cls(totals, rules)

    def totals_from(self, seat: int) -> tuple[int, ...]:
        """Return the totals in playing order, starting with that seat's. Seats count from 1."""
        return self.totals[seat - 1 :] + self.totals[: seat - 1]


def is_in_a_match(hand: LoggedHand) -> bool:
    """Return whether a logged hand names its match or gives the match's totals."""
    return hand.record.get("match") is not None or hand.record.get("totals") is not None


class MatchLedger:
    """Follows the totals of a log's matches from hand to hand."""

    def __init__(self) -> None:
        self._totals: dict[str, int] = {}  # by player, after the last hand
        self._next_hand: tuple[object, int] | None = None  # the match and number that follow it

    def standing_before(self, hand: LoggedHand) -> Standing:
        """Return the standing at the start of a hand, and add its scores to the totals.

        Raise Ungradable if the totals are not known, or if the match was already over.
        """
        players = players_of(hand)
        number = _number_in_match(hand)
        totals = self._totals_before(hand, players, number)
        rules = hand.states[0].rules
        hands_played = number - 1 if number else 0
        if match_is_over(rules, hands_played, max(totals)):
            raise Ungradable("the match was over before this hand; give its --target or --holes")
        results = zip(players, totals, known_scores(hand.states[-1]))
        self._totals = {
            player: total + score for player, total, score in results if score is not None
        }
        self._next_hand = (hand.record.get("match"), hands_played + 2)
        return Standing.after(hands_played, totals, rules)

    def _totals_before(
        self, hand: LoggedHand, players: list[str], number: int | None
    ) -> tuple[int, ...]:
        if given := hand.states[0].start.totals:
            return tuple(given)
        if number == 1:
            return (0,) * len(players)
        follows = self._next_hand == (hand.record.get("match"), number)
        if not follows or set(players) != set(self._totals):
            raise Ungradable(
                "--goal match needs this hand's totals, or every hand of its match before it, "
                "in order; --goal score does not"
            )
        return tuple(self._totals[player] for player in players)


def _number_in_match(hand: LoggedHand) -> int | None:
    number = hand.record.get("hand")
    if "match" in hand.record and type(number) is int and number >= 1:
        return number
    return None
