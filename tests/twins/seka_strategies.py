"""A strategy's probabilities, found without the product's own reader.

They come from its export, or from calling its function.
"""

import runpy
from collections import defaultdict

import numpy as np

from cardodds import seka
from cardodds.seka.rules.moves import MOVE_NAMES, MOVE_NUMBERS, SHOW, SIZED_MOVES, Move
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.view import view_of
from helpers import ROOT

PLAYER = ROOT / "docs" / "examples" / "seka_player.py"
Player = runpy.run_path(str(PLAYER))["Player"]


def turn_of(position, cards):
    """What a game server would know, as the manual's player takes it."""
    hand, seats, legal = position.hand, range(position.hand.players), position.legal
    dealt, live = (
        [seat for seat in seats if mask >> seat & 1] for mask in (hand.dealt_in, hand.live)
    )
    stacks, view = (
        {seat: hand.chips[seat] + hand.wagered[seat] for seat in dealt},
        view_of(position, hand.seat, None, None),
    )

    def told(step):
        return MOVE_NAMES[step.move] + (" lost" if step.loser == step.seat else " won") * (
            step.move == SHOW
        )

    return {
        "legal": {
            MOVE_NAMES[move]: span if move in SIZED_MOVES else None for move, span in legal.items()
        },
        "cards": cards,
        "seat": hand.seat + 1,
        "dealt": [seat + 1 for seat in dealt],
        "in": [seat + 1 for seat in live],
        "all_in": [seat + 1 for seat in live if hand.chips[seat] == 0],
        "stacks": list(stacks.values()),
        "carried": hand.pot - sum(hand.wagered[seat] for seat in seats),
        "history": [(step.seat + 1, told(step), step.bet) for step in position.betting_steps],
        "round": hand.round,
        "open": view.open_stands,
        "bet": hand.bet,
        "pot": hand.pot,
        "to_call": view.to_call,
        "tied": hand.winners.bit_count(),
    }


class Plain:
    """A strategy, which is exported if there is a `folder` for it.

    "Any amount" is taken to be the least or the most.
    """

    def __init__(self, strategy, rules, players, folder):
        self.strategy, self.rules, self.ranking, self.player = (
            strategy,
            rules,
            ranking_of(rules),
            None,
        )
        self.group = self.ranking.holding
        if folder:
            seka.export(strategy, output=folder / "export.json", players=players, rules=rules)
            self.player = Player(folder / "export.json")
            self.group = np.array(
                [
                    self.player.group.get(frozenset(cards), 0)
                    for cards in self.ranking.deck.hand_names
                ]
            )
            for mix in self.player.table["mixes"]:
                for choice in [each for each in mix if each.endswith("any")]:
                    mix |= dict.fromkeys(
                        [choice[:-3] + "min", choice[:-3] + "max"], mix.pop(choice) / 2
                    )

    def odds(self, position, hands):
        odds, turn = defaultdict(lambda: np.zeros(len(hands))), turn_of(position, None)
        for place, hand in enumerate(hands):
            cards = self.ranking.deck.hand_names[hand]
            played = (
                self.player.odds(turn | {"cards": cards})
                if self.player
                else self.asked(position, cards)
            )
            for (name, amount), chance in played.items():
                odds[
                    Move(MOVE_NUMBERS[name], amount or position.amount_range(MOVE_NUMBERS[name])[0])
                ][place] += chance
        return odds

    def asked(self, position, cards):
        dealt = [
            cards if seat == position.seat else "xx xx xx" for seat in range(position.hand.players)
        ]
        state = seka.State.of(dealt, rules=self.rules)
        for step in position.steps:
            state = state.after(
                (MOVE_NAMES[step.move], step.bet)
                if step.move in SIZED_MOVES
                else MOVE_NAMES[step.move]
            )
        answer, odds = self.strategy(state.view()), {}
        for move, chance in answer.items() if isinstance(answer, dict) else [(answer, 1)]:
            name, amount = move if isinstance(move, tuple) else (move, 0)
            name = (
                next(each for each in ("call", *state.legal[1:]) if each in state.legal)
                if name == "stay"
                else name
            )
            span = state.amounts(name)
            odds[name, min(max(amount, span[0]), span[-1]) if span else None] = chance
        return odds
