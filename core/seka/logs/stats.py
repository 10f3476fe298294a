"""Adding up each player's results and habits, over the hands of a log or a notebook."""

from collections import defaultdict
from dataclasses import dataclass, field

from ...game.stats import Mean, Rate
from ...report import Row
from ..rules.moves import BLIND, FOLD, JOIN, RAISE
from ..rules.settings import Rules
from .models import MAX_DEALS, PlayerMoves, closest_strategy
from .observations import (
    MadeMove,
    ObservedDeal,
    ObservedHand,
    estimated_nets,
    moves_made,
    observed_deals,
    showdowns,
)


@dataclass
class PlayerStats:
    """One player's totals. As in `simulate`, the rates leave out replays."""

    net: Mean = field(default_factory=Mean)
    stays: Rate = field(default_factory=Rate)  # of their first moves with cards seen
    raises: Rate = field(default_factory=Rate)  # likewise
    blinds: Rate = field(default_factory=Rate)  # of the turns at which a blind was allowed
    showdowns: Rate = field(default_factory=Rate)  # of their hands
    moves: defaultdict[Rules, PlayerMoves] = field(default_factory=lambda: defaultdict(PlayerMoves))

    def add_deal(self, deal: ObservedDeal) -> None:
        """Count the moves that the player made with one deal's cards."""
        position, first = deal.moves[0]
        if not first.replay:
            self.stays.add(first.move != FOLD)
            self.raises.add(first.move == RAISE)
        moves = self.moves[position.rules]
        if len(moves.deals) < MAX_DEALS:
            moves.deals.append(deal)

    def add_move_without_cards(self, move: MadeMove) -> None:
        """Count a blind or a look, or the answer to a replay."""
        position, step = move
        moves = self.moves[position.rules]
        is_kept = len(moves.deals) < MAX_DEALS
        if position.may_blind:
            self.blinds.add(step.move == BLIND)
            if is_kept:
                moves.blinds.append(move)
        elif is_kept and JOIN in position.legal:
            moves.joins.append(move)

    def cells(self) -> Row:
        """Return the player's figures, by column. The model is for their commonest rules."""
        usual = max(self.moves.values(), key=lambda moves: len(moves.deals), default=PlayerMoves())
        return {
            "hands": self.net.count,
            "net": round(self.net.total),
            **self.net.cells("mean_net"),
            **self.stays.cells("stay_rate"),
            **self.raises.cells("raise_rate"),
            **self.blinds.cells("blind_rate"),
            **self.showdowns.cells("showdown_rate"),
            "model": closest_strategy(usual),
        }


class TableStats:
    """Every player's totals, by name."""

    def __init__(self) -> None:
        self.players: defaultdict[str, PlayerStats] = defaultdict(PlayerStats)
        self.hands = 0
        self.hands_without_result = 0
        self.hands_with_unnamed_seats = 0

    def add(self, hand: ObservedHand) -> None:
        """Count a hand. A seat with no name counts for nobody."""
        self.hands += 1
        unsettled = [name for name, net in zip(hand.players, hand.nets) if net is None]
        # The nets of all the other seats settle a lone unknown one.
        if len(unsettled) > 1 and any(name is not None for name in unsettled):
            self.hands_without_result += 1
        if None in hand.players:
            self.hands_with_unnamed_seats += 1
        seated = [PlayerStats() if name is None else self.players[name] for name in hand.players]
        moves = list(moves_made(hand))
        for player, net, is_shown in zip(seated, estimated_nets(hand), showdowns(hand, moves)):
            player.net.add(net)
            if is_shown is not None:
                player.showdowns.add(is_shown)
        for position, step in moves:
            if position.may_blind or position.hand.invited:
                seated[step.seat].add_move_without_cards((position, step))
        for seat, deal in observed_deals(hand, moves):
            seated[seat].add_deal(deal)
