"""A Golf player that needs only Python's standard library and a table from `golf export`.

cardodds golf export lookahead -o lookahead.json
python golf_player.py lookahead.json
"""

import json
import random
import sys

RANKS = "A23456789TJQK"


class Player:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            table = json.load(file)
        if (table["format"], table["game"]) != (1, "golf"):
            raise ValueError(f"{path} is not a Golf table in format 1")
        self.rules, self.positions = table["rules"], table["positions"]

    def odds(self, up, down, card, drawn):
        """The chance of each move: "draw", or a word and a slot.

        `up` lists the face-up ranks. `down` maps each face-down slot to its rank, or to None if that is not
        known. `card` is the rank on offer, and `drawn` says whether it was drawn or lies on the pile.
        """
        known = sorted(filter(None, down.values()), key=RANKS.index)
        key = "".join(sorted(up, key=RANKS.index)) + "/" + "".join(known).ljust(len(down), "?")
        entry = self.positions[key]["drawn" if drawn else "top"][card]
        odds = {}
        for move, chance in ({entry: 1} if isinstance(entry, str) else entry).items():
            word, _, target = move.partition(" ")
            slots = [slot for slot, rank in down.items() if (rank or "unknown") == target]
            odds[(word, min(slots)) if target else word] = chance
        return odds

    def choose(self, up, down, card, drawn):
        odds = self.odds(up, down, card, drawn)
        return random.choices(list(odds), list(odds.values()))[0]


def play_alone(player):
    """Four turns, each with a fresh card on the pile."""
    stock = random.sample(RANKS * 4, 12)
    cards = {slot: stock.pop() for slot in range(1, 5)}
    up, down = (
        [],
        {slot: card if slot <= player.rules["peek"] else None for slot, card in cards.items()},
    )
    while down:
        card = stock.pop()
        move = player.choose(up, down, card, drawn=False)
        if move == "draw":
            print(f"The pile has {card}: draw")
            card = stock.pop()
            move = player.choose(up, down, card, drawn=True)
        word, slot = move
        up.append(card if word in ("take", "keep") else cards[slot])
        del down[slot]
        print(f"Offered {card}: {word}, slot {slot}. Face up: {' '.join(up)}")


if __name__ == "__main__":
    play_alone(Player(sys.argv[1]))
