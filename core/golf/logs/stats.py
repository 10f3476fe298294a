"""Adding up each player's scores and turns over the hands of a log."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from ...game.checking import LoggedHand, players_of
from ...game.stats import Mean, Rate
from ...report import Row
from ..rules.state import known_scores

_MAX_SCORE = 10**9  # far above any that the rules can give


@dataclass
class PlayerStats:
    """One player's totals."""

    hands: int = 0
    score: Mean = field(default_factory=Mean)
    win_share: Mean = field(default_factory=Mean)
    takes: Rate = field(default_factory=Rate)  # of their turns
    keeps: Rate = field(default_factory=Rate)  # of the cards that they drew from the stock

    def cells(self) -> Row:
        """Return the player's figures, by column."""
        return {
            "hands": self.hands,
            **self.score.cells("mean_score"),
            **self.win_share.cells("win_share"),
            "win_share_samples": self.win_share.count,
            **self.takes.cells("take_rate"),
            **self.keeps.cells("keep_rate"),
        }


class TableStats:
    """Every player's totals, by name."""

    def __init__(self) -> None:
        self.players: defaultdict[str, PlayerStats] = defaultdict(PlayerStats)
        self.hands = 0
        self.hands_without_scores = 0

    def add(self, hand: LoggedHand) -> None:
        """Count a hand that the referee has passed. Equal lowest scores share the win."""
        self.hands += 1
        seated = [self.players[name] for name in players_of(hand)]
        scores = _scores_of(hand)
        for player, score in zip(seated, scores):
            player.hands += 1
            if score is not None:
                player.score.add(score)

        known = [score for score in scores if score is not None]
        if len(known) < len(scores):
            self.hands_without_scores += 1
        else:
            lowest = min(known)
            share = Fraction(1, known.count(lowest))
            for player, score in zip(seated, known):
                player.win_share.add(share if score == lowest else 0)

        for turn in hand.states[-1].turns:
            player = seated[turn.seat - 1]
            player.takes.add(turn.move == "take")
            if turn.drawn is not None:
                player.keeps.add(turn.move == "keep")


def _scores_of(hand: LoggedHand) -> list[int | None]:
    """Return each seat's score: from its cards or, if one is xx, from the log's `scores`."""
    scores = known_scores(hand.states[-1])
    for seat, logged in enumerate(hand.record.get("scores") or ()):
        if scores[seat] is None and type(logged) is int and abs(logged) < _MAX_SCORE:
            scores[seat] = logged
    return scores
