"""Plays a strategy from `cardodds seka export`, with only the standard library. docs/export.md describes a turn."""

import json
import random


class Player:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            self.table = json.load(file)
        if (self.table["game"], self.table["format"]) != ("seka", 1):
            raise ValueError(f"{path} is not a Seka export in format 1")
        if self.table["tree"] and "roots" not in self.table:
            raise ValueError(f"{path} is from release 1.1; export it again")
        groups = self.table["groups"]
        self.place = {group["name"]: place for place, group in enumerate(groups)}
        self.group = {
            frozenset(hand.split()): self.place[group["name"]]
            for group in groups
            for hand in group["hands"]
        }

    def choose(self, turn):
        """A move, and the bet that it leaves if it is a bet, raise or open."""
        odds = self.odds(turn)
        return random.choices(list(odds), list(odds.values()))[0]

    def odds(self, turn):
        legal = turn["legal"]
        if "decline" in legal:
            chance = self.joins(turn) if "join" in legal else 0
            return {("join", None): chance, ("decline", None): 1 - chance}
        node = self.node(turn)
        if "look" in legal:
            chance = (
                node.get("blind", 0)
                if node and "mover" in node
                else self.table["blind"][turn["seat"] - 1]
            )
            return {("blind", None): chance, ("look", None): 1 - chance}
        play, group = (
            node["play"] if node else self.situation(turn),
            self.group[frozenset(turn["cards"])],
        )
        entry = play[max((name for name in play if self.place[name] <= group), key=self.place.get)]
        odds = {}
        for choice, chance in (
            {entry: 1} if isinstance(entry, str) else self.table["mixes"][entry]
        ).items():
            moves = made_legal(choice, legal)
            for move in moves:
                odds[move] = odds.get(move, 0) + chance / len(moves)
        return odds

    def root(self, seats, seat, stacks, pot):
        for root in self.table.get("roots", []):
            is_its_deal = root["players"] == len(seats) and (root["pot"] == 0) == (pot == 0)
            fits = all(
                size <= (most or size)
                for size, most in [(pot, root["pot"]), *zip(stacks, root["stacks"])]
            )
            if is_its_deal and fits and seats.index(seat) + 1 in root["orders"]:
                return root
        return {"node": None, "worth": [0] * len(seats)}

    def joins(self, turn):
        seats, pot = sorted([*turn["in"], turn["seat"]]), turn["pot"] + turn["to_call"]
        if worth := self.root(seats, turn["seat"], [], pot)["worth"][seats.index(turn["seat"])]:
            return int(worth * pot >= turn["to_call"])
        return self.table["join"][f"{turn['tied']} tied, {len(turn['in']) - turn['tied']} joined"]

    def node(self, turn):
        tree, seats, history = self.table["tree"], turn["dealt"], turn["history"]
        stacks = [min(stack, sorted(turn["stacks"])[-2]) for stack in turn["stacks"]]
        number = self.root(seats, turn["seat"], stacks, turn["carried"])["node"]
        for done, (seat, move, bet) in enumerate([*history, (turn["seat"], None, None)]):
            all_in = set(turn["all_in"]) - {later for later, _, _ in history[done:]}
            while (
                number is not None
                and (mover := tree[number].get("mover"))
                and seats[mover - 1] != seat
            ):
                number = following(tree[number], "stay", 0) if seats[mover - 1] in all_in else None
            if number is None or ("mover" not in tree[number] and all_in and len(seats) > 2):
                return None
            number = following(tree[number], move, bet) if move else number
        return tree[number]

    def situation(self, turn):
        rules, situations = self.table["rules"], self.table["situations"]
        limit = 10**6 if rules["max_bet"] == "none" else rules["max_bet"]
        room = sum(max(turn["bet"], rules["ante"]) * times <= limit for times in (2, 4, 8))
        price = (
            min(20 * turn["to_call"] // (turn["pot"] + turn["to_call"]) + 1, 20)
            if turn["bet"]
            else 0
        )
        key = f"round {min(turn['round'], rules['rounds'] + 1)}, {len(turn['in'])} in"
        key += f", {'open' if turn['open'] else 'no open'}, room {room}, price {price}"
        return situations.get("any") or situations[key]


def following(node, move, bet):
    """The number of the next node, or None."""
    ways = node["next"]
    if move not in ways:
        move = move.partition(" ")[0]  # only a private show has two outcomes
    if move not in ways and move != "fold" and "mover" in node:
        move, bet = next((each for each in ways if each not in ("fold", "blind", "look")), None), 0
    way = ways.get(move)
    return (
        next(number for largest, number in way if bet <= largest) if isinstance(way, list) else way
    )


def made_legal(choice, legal):
    """The moves that a choice stands for, with equal chances."""
    move, _, amount = choice.partition("=")
    if move not in legal:
        move, amount = (
            "call" if "call" in legal else next(each for each in legal if each != "fold"),
            "min",
        )
    if legal[move] is None:
        return [(move, None)]
    least, most = legal[move]
    if amount == "any":
        return [(move, each) for each in range(least, most + 1)]
    return [(move, min(max({"min": least, "max": most}.get(amount) or int(amount), least), most))]
