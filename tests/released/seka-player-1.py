"""Plays a strategy from `cardodds seka export`, with only the standard library. docs/export.md describes a turn."""

import json
import random


class Player:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            self.table = json.load(file)
        if (self.table["game"], self.table["format"]) != ("seka", 1):
            raise ValueError(f"{path} is not a Seka export in format 1")
        groups = self.table["groups"]
        self.place = {group["name"]: place for place, group in enumerate(groups)}
        self.group = {frozenset(hand.split()): self.place[group["name"]] for group in groups for hand in group["hands"]}

    def choose(self, turn):
        """A move, and the bet that it leaves if it is a bet, raise or open."""
        odds = self.odds(turn)
        return random.choices(list(odds), list(odds.values()))[0]

    def odds(self, turn):
        legal = turn["legal"]
        if "look" in legal:
            chance = self.table["blind"][turn["seat"] - 1]
            return {("blind", None): chance, ("look", None): 1 - chance}
        if "decline" in legal:
            chance = self.table["join"][f"{turn['tied']} tied, {turn['joined']} joined"] * ("join" in legal)
            return {("join", None): chance, ("decline", None): 1 - chance}
        node, group = self.node(turn), self.group[frozenset(turn["cards"])]
        play = self.situation(turn) if node is None else self.table["tree"][node]["play"]
        entry = play[max((name for name in play if self.place[name] <= group), key=self.place.get)]
        odds = {}
        for choice, chance in ({entry: 1} if isinstance(entry, str) else self.table["mixes"][entry]).items():
            moves = made_legal(choice, legal)
            for move in moves:
                odds[move] = odds.get(move, 0) + chance / len(moves)
        return odds

    def node(self, turn):
        starts = self.table["starts"].get("replay" if turn["replay"] else f"{turn['players']} players")
        node = starts[turn["seat"] - 1] if starts and not (turn["all_in"] and turn["players"] > 2) else None
        for move, bet in turn["history"]:
            node = None if node is None else self.table["tree"][node]["next"].get(move)
            if isinstance(node, list):
                node = next(following for largest, following in node if bet <= largest)
        return node

    def situation(self, turn):
        rules, situations = self.table["rules"], self.table["situations"]
        limit = 10**6 if rules["max_bet"] == "none" else rules["max_bet"]
        room = sum(max(turn["bet"], rules["ante"]) * times <= limit for times in (2, 4, 8))
        price = min(20 * turn["to_call"] // (turn["pot"] + turn["to_call"]) + 1, 20) if turn["bet"] else 0
        key = f"round {min(turn['round'], rules['rounds'] + 1)}, {turn['in']} in, {'' if turn['open'] else 'no '}open"
        return situations.get("any") or situations[f"{key}, room {room}, price {price}"]


def made_legal(choice, legal):
    """The moves that a choice stands for, with equal chances."""
    move, _, amount = choice.partition("=")
    if move not in legal:
        move, amount = "call" if "call" in legal else next(each for each in legal if each != "fold"), "min"
    if legal[move] is None:
        return [(move, None)]
    least, most = legal[move]
    if amount == "any":
        return [(move, each) for each in range(least, most + 1)]
    return [(move, min(max({"min": least, "max": most}.get(amount) or int(amount), least), most))]
