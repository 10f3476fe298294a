"""A Golf player that needs only Python's standard library and a table from `golf export`.

cardodds golf export lookahead -o lookahead.json
python golf_player.py lookahead.json
"""

import json
import random
import sys

RANKS = "A23456789TJQK*"  # the last is the joker


class Player:
    """Plays the strategy in an exported file."""

    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            table = json.load(file)
        if table["format"] != 1 or table["game"] != "golf":
            raise ValueError(f"{path} is not a Golf table in format 1")
        self.rules = table["rules"]
        self.positions = table["positions"]

    def odds(self, up, down, card, drawn):
        """Return the probability of each move. A move is "draw", or a name and a slot.

        `up` lists the face-up ranks. `down` maps each face-down slot to its rank, or to None if
        that is unknown. `card` is the rank on offer: just `drawn`, or else on top of the pile.
        """
        face_up = "".join(sorted(up, key=RANKS.index))
        known = "".join(sorted(filter(None, down.values()), key=RANKS.index))
        position = self.positions[face_up + "/" + known.ljust(len(down), "?")]
        entry = position["drawn" if drawn else "top"][card]
        if isinstance(entry, str):  # a move that is always made
            entry = {entry: 1}
        probabilities = {}
        for text, probability in entry.items():
            name, _, target = text.partition(" ")
            slots = [slot for slot, rank in down.items() if (rank or "unknown") == target]
            move = (name, min(slots)) if target else name
            probabilities[move] = probability
        return probabilities

    def choose(self, up, down, card, drawn):
        """Return one move, drawn at random with the probabilities of `odds`."""
        probabilities = self.odds(up, down, card, drawn)
        return random.choices(list(probabilities), list(probabilities.values()))[0]


def play_alone(player):
    """Play and print one hand of four turns, each with a fresh card on the pile."""
    stock = random.sample(RANKS[:-1] * 4 + "*" * player.rules.get("jokers", 0), 12)
    cards = {slot: stock.pop() for slot in range(1, 5)}
    peeked = player.rules["peek"]
    down = {slot: card if slot <= peeked else None for slot, card in cards.items()}
    up = []
    while down:
        card = stock.pop()
        move = player.choose(up, down, card, drawn=False)
        if move == "draw":
            print(f"The pile has {card}: draw")
            card = stock.pop()
            move = player.choose(up, down, card, drawn=True)
        name, slot = move
        up.append(card if name in ("take", "keep") else cards[slot])
        del down[slot]
        print(f"Offered {card}: {name}, slot {slot}. Face up: {' '.join(up)}")


if __name__ == "__main__":
    play_alone(Player(sys.argv[1]))
