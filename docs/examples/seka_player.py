"""Plays a strategy from `cardodds seka export`, with only the standard library.

docs/export.md describes the file and a turn.
"""

import json
import random


class Player:
    """The strategy in an exported file."""

    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            self.table = json.load(file)
        if self.table["game"] != "seka" or self.table["format"] not in (1, 2):
            raise ValueError(f"{path} is not a Seka export in format 1 or 2")
        if not all("mover" in node for node in self.table["tree"]):
            raise ValueError(f"{path} names no movers; play it as its release did, or export again")
        self.place = {}  # of a group, by its name
        self.group = {}  # the place of a hand's group
        for place, group in enumerate(self.table["groups"]):
            self.place[group["name"]] = place
            for hand in group["hands"]:
                self.group[frozenset(hand.split())] = place

    def choose(self, turn):
        """Return a move, and the bet that it leaves if it is a bet, raise or open."""
        odds = self.odds(turn)
        return random.choices(list(odds), list(odds.values()))[0]

    def odds(self, turn):
        """Return the chance of each move."""
        legal = turn["legal"]
        if "decline" in legal:
            chance = self.joins(turn) if "join" in legal else 0
            return {("join", None): chance, ("decline", None): 1 - chance}
        node = self.node(turn)
        if "look" in legal:
            chance = node.get("blind", 0) if node else self.table["blind"][turn["seat"] - 1]
            return {("blind", None): chance, ("look", None): 1 - chance}
        play = node["play"] if node else self.situation(turn)
        odds = {}
        for choice, chance in self.mix(play, turn["cards"]).items():
            moves = made_legal(choice, legal)
            for move in moves:
                odds[move] = odds.get(move, 0) + chance / len(moves)
        return odds

    def mix(self, play, cards):
        """Return the chance of each choice that a play makes with some cards."""
        group = self.group[frozenset(cards)]
        listed = [name for name in play if self.place[name] <= group]
        entry = play[max(listed, key=self.place.get)]
        return {entry: 1} if isinstance(entry, str) else self.table["mixes"][entry]

    def root(self, seats, seat, stacks, pot):
        """Return the first root that fits a deal."""
        for root in self.table.get("roots", []):
            is_its_deal = root["players"] == len(seats) and (root["pot"] == 0) == (pot == 0)
            limits = [(pot, root["pot"]), *zip(stacks, root["stacks"])]
            fits = all(most is None or size <= most for size, most in limits)
            if is_its_deal and fits and seats.index(seat) + 1 in root["orders"]:
                return root
        return {"node": None, "worth": [0] * len(seats)}

    def joins(self, turn):
        """Return the chance of joining a replay."""
        seats = sorted([*turn["in"], turn["seat"]])
        pot = turn["pot"] + turn["to_call"]
        worth = self.root(seats, turn["seat"], [], pot)["worth"][seats.index(turn["seat"])]
        if worth:
            return int(worth * pot >= turn["to_call"])
        joined = len(turn["in"]) - turn["tied"]
        return self.table["join"][f"{turn['tied']} tied, {joined} joined"]

    def node(self, turn):
        """Return the node of a turn, or None if it is off the tree."""
        tree = self.table["tree"]
        seats = turn["dealt"]
        history = turn["history"]
        second_largest = sorted(turn["stacks"])[-2]
        stacks = [min(stack, second_largest) for stack in turn["stacks"]]
        number = self.root(seats, turn["seat"], stacks, turn["carried"])["node"]
        for done, (seat, move, bet) in enumerate([*history, (turn["seat"], None, None)]):
            all_in = set(turn["all_in"]) - {later for later, _, _ in history[done:]}
            number = self.caught_up(number, seat, seats, all_in)
            if number is None:
                return None
            if move:
                number = following(tree[number], move, bet)
        return tree[number]

    def caught_up(self, number, seat, seats, all_in):
        """Return the number of the node at which `seat` moves, past those who are all in."""
        while number is not None:
            node = self.table["tree"][number]
            mover = seats[node["mover"] - 1]
            if mover == seat:
                return number
            number = following(node, "stay", 0) if mover in all_in else None
        return None

    def situation(self, turn):
        """Return the play for a turn that is off the tree."""
        situations = self.table["situations"]
        if "any" in situations:
            return situations["any"]
        rules = self.table["rules"]
        limit = 10**6 if rules["max_bet"] == "none" else rules["max_bet"]
        room = sum(max(turn["bet"], rules["ante"]) * times <= limit for times in (2, 4, 8))
        price = 0
        if turn["bet"]:
            price = min(20 * turn["to_call"] // (turn["pot"] + turn["to_call"]) + 1, 20)
        stage = f"round {min(turn['round'], rules['rounds'] + 1)}, {len(turn['in'])} in"
        opened = "open" if turn["open"] else "no open"
        return situations[f"{stage}, {opened}, room {room}, price {price}"]


def following(node, move, bet):
    """Return the number of the node after a move, or None."""
    ways = node["next"]
    if move not in ways:
        move = move.partition(" ")[0]  # only a private show has two outcomes
    if move not in ways and move != "fold":
        move = next((each for each in ways if each not in ("fold", "blind", "look")), None)
        bet = 0
    way = ways.get(move)
    if isinstance(way, list):
        return next(number for largest, number in way if bet <= largest)
    return way


def made_legal(choice, legal):
    """Return the moves that a choice stands for, which have equal chances."""
    move, _, amount = choice.partition("=")
    if move not in legal:
        move = "call" if "call" in legal else next(each for each in legal if each != "fold")
        amount = "min"
    if legal[move] is None:
        return [(move, None)]
    least, most = legal[move]
    if amount == "any":
        return [(move, each) for each in range(least, most + 1)]
    wanted = {"min": least, "max": most}.get(amount) or int(amount)
    return [(move, min(max(wanted, least), most))]
