"""Seka, written to be read. Seats count from 1 (lists by seat from 0); `rules` overrides DEFAULTS."""

import re
from fractions import Fraction
from itertools import combinations, product
from math import ceil, floor, prod
from types import SimpleNamespace

RANKS = "23456789TJQKA"
SUITS = "cdhs"
VALUES = dict(zip(RANKS, [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11], strict=True))
JOKER_VALUE = 11
KINDS = ["trips", "three-suited", "two-suited", "pair", "high-card"]
LARGEST_BET = 1_000_000
MOST_REPLAYS = 10
LARGEST_REPLAYED_POT = 100_000_000
DEFAULTS = {
    "lowest": "7",
    "joker": "6c",
    "pair_points": {"A": 22},
    "trips_points": {},
    "joker_in_trips": "rank",
    "trips": "always",
    "ante": 10,
    "max_bet": 100,
    "call": "full",
    "blinds": True,
    "rounds": 3,
    "rake_percent": 0,
    "rake_cap": None,
    "ties": "split",
    "buy_in": "0.5",
}
PRESETS = {
    "classic": {},
    "svara": {
        "joker": "7c",
        "joker_in_trips": "eleven",
        "trips": "never",
        "trips_points": {"7": 34},
        "pair_points": {"A": 22, "7": 23},
        "ties": "replay",
    },
    "seka36": {"lowest": "6", "joker": "7c", "trips": "never", "trips_points": {"6": 34}},
}


def settings(rules):
    return {**DEFAULTS, **rules}


def deck(rules):
    rules = settings(rules)
    cards = [rank + suit for rank in RANKS[RANKS.index(rules["lowest"]) :] for suit in SUITS]
    if rules["joker"] and rules["joker"] not in cards:
        cards.append(rules["joker"])
    return cards


def holding(cards, rules):
    """(kind, points) of the best combination in three cards."""
    rules = settings(rules)
    plain = [card for card in cards if card != rules["joker"]]
    jokers = len(cards) - len(plain)
    ranks = [card[0] for card in plain]
    options = [("high-card", VALUES[rank]) for rank in ranks]  # The joker always does better in a suit.

    for suit in SUITS:
        suited = [VALUES[card[0]] for card in plain if card[1] == suit] + [JOKER_VALUE] * jokers
        if len(suited) >= 2:
            options.append(("three-suited" if len(suited) == 3 else "two-suited", sum(suited)))
    for rank, points in rules["pair_points"].items():
        if ranks.count(rank) + jokers >= 2:
            options.append(("pair", points))
    if len(set(ranks)) == 1:
        value = VALUES[ranks[0]]
        third = JOKER_VALUE if jokers and rules["joker_in_trips"] == "eleven" else value
        trips = ("trips", rules["trips_points"].get(ranks[0], 2 * value + third))
        if rules["trips"] == "always":
            return trips
        options.append(trips)
    return max(options, key=lambda option: (option[1], -KINDS.index(option[0])))


def strength(cards, rules):
    """Greater wins a showdown; equal ties."""
    kind, points = holding(cards, rules)
    trips = kind == "trips"
    orders = {"always": (trips, points), "tiebreak": (points, trips), "never": (points,)}
    return orders[settings(rules)["trips"]]


class Betting:
    """One deal's betting. Giving `seats`, those who are in, makes it a replay: no antes and no blinds."""

    def __init__(self, rules, players, seats=None):
        self.rules = settings(rules)
        first_deal = seats is None
        self.live = list(range(1, players + 1)) if first_deal else sorted(seats)
        self.folded = []
        self.paid = [self.rules["ante"] if first_deal else 0] * players
        self.stake = [0] * players  # What each seat's next amount is reduced by; only "difference" sets it.
        self.seat = self.live[0]
        self.round = 1
        self.bet = 0
        self.opener = None
        self.all_blind = first_deal and self.rules["blinds"]
        self.capped = False

    @property
    def pot(self):
        return sum(self.paid)

    def blind_cost(self):
        # While every move has been a blind, the bet is double the last one.
        return ceil(Fraction(self.bet, 2) * Fraction(3, 2) if self.bet else Fraction(self.rules["ante"], 2))

    def legal(self):
        """{move: (least, most), or None where there is no amount to choose}."""
        if self.seat is None:
            return {}
        most = self.rules["max_bet"] or LARGEST_BET
        late = self.round > self.rules["rounds"]
        moves = {"fold": None}
        if self.all_blind and self.round == 1 and 2 * self.blind_cost() <= most:
            moves["blind"] = None
        if not self.bet:
            moves["bet"] = (self.rules["ante"], most)
            return moves
        if not late or self.opener:
            moves["call"] = None
        if not late and 2 * self.bet <= most:
            moves["raise"] = (2 * self.bet, most)
        if self.round >= 2 and not self.opener:
            moves["open"] = (self.bet, self.bet if late else most)
        return moves

    def play(self, move, amount=None):
        """Make a move and return what it cost. `amount` is the new bet, for bet, raise and open."""
        legal, seat = self.legal(), self.seat
        assert move in legal, f"seat {seat} cannot {move} in round {self.round}, only {list(legal)}"
        if legal[move]:
            least, most = legal[move]
            assert amount is not None and least <= amount <= most, f"{move} {amount} is not {least} to {most}"
            self.bet = amount
        else:
            assert amount is None, f"{move} takes no amount"

        if move == "fold":
            cost = 0
            self.live.remove(seat)
            self.folded.append(seat)
        elif move == "blind":
            cost = self.blind_cost()
            self.bet = 2 * cost
        else:
            cost = self.bet - self.stake[seat - 1]
        self.paid[seat - 1] += cost
        if move != "fold" and self.rules["call"] == "difference":
            self.stake[seat - 1] = self.bet

        if move == "open":
            self.opener = seat
        elif move == "raise":
            self.opener = None
        self.all_blind = self.all_blind and move == "blind"
        self.capped = self.round > self.rules["rounds"]

        following = min((other for other in self.live if other > seat), default=self.live[0])
        if len(self.live) == 1 or following == self.opener:
            self.seat = None
        else:
            self.seat = following
            if following < seat:
                self.round += 1
        return cost


def replay_deal(betting, dealt, moves, rules):
    """Check one deal's cards and play its moves through `betting`. Returns the seats with the best hand."""
    assert len(dealt) == len(betting.paid), "one entry a seat"
    assert [seat for seat, hand in enumerate(dealt, 1) if hand is not None] == betting.live, "wrong seats in"
    assert all(len(dealt[seat - 1]) == 3 for seat in betting.live), "a hand is three cards"
    cards = [card for seat in betting.live for card in dealt[seat - 1]]
    assert len(set(cards)) == len(cards), f"a card was dealt twice: {dealt}"
    assert set(cards) <= set(deck(rules)), f"a card is not in the deck: {dealt}"

    for move in moves:
        assert betting.seat is not None, f"after the end: {move}"
        assert move["seat"] == betting.seat, f"out of turn: {move}"
        sized = move["move"] in ("bet", "raise", "open")
        cost = betting.play(move["move"], move["paid"] + betting.stake[betting.seat - 1] if sized else None)
        assert move["paid"] == cost, f"should have paid {cost}: {move}"
    assert betting.seat is None, f"seat {betting.seat} has still to act"

    strengths = {seat: strength(dealt[seat - 1], rules) for seat in betting.live}
    return [seat for seat in betting.live if strengths[seat] == max(strengths.values())]


def replay(record, rules):
    """Check one logged hand, with its replays. .folded, .shown, .tie and .capped describe the first deal."""
    rules = settings(rules)
    players = len(record["dealt"])
    first = betting = Betting(rules, players)
    winners = replay_deal(first, record["dealt"], record["moves"], rules)
    tie = len(winners) > 1
    moves = list(record["moves"])

    def paid(seat):
        return rules["ante"] + sum(move["paid"] for move in moves if move["seat"] == seat)

    pot = first.pot
    replays = record.get("replays", [])
    done = 0
    while len(winners) > 1 and rules["ties"] == "replay":
        if done == MOST_REPLAYS or pot > LARGEST_REPLAYED_POT:
            break
        assert done < len(replays), "a tie was not replayed"
        deal = replays[done]
        price = ceil(pot * Fraction(str(rules["buy_in"])))
        invited = sorted(set(betting.live + betting.folded) - set(winners))
        answers = deal["moves"][: len(invited)]
        assert [move["seat"] for move in answers] == invited, f"seats {invited} must join or decline"
        for move in answers:
            assert (move["move"], move["paid"]) in [("join", price), ("decline", 0)], f"at {price}: {move}"
        joined = [move["seat"] for move in answers if move["move"] == "join"]
        betting = Betting(rules, players, winners + joined)
        winners = replay_deal(betting, deal["dealt"], deal["moves"][len(invited) :], rules)
        pot += price * len(joined) + betting.pot
        moves += deal["moves"]
        done += 1
    assert done == len(replays), "a replay after the hand was settled"

    raked = pot
    payments = [move for move in moves if move["paid"] > 0]
    if len(betting.live) == 1 and payments and payments[-1]["seat"] == winners[0]:
        raked -= payments[-1]["paid"]
    rake = floor(raked * Fraction(str(rules["rake_percent"])) / 100)
    if rules["rake_cap"] is not None:
        rake = min(rake, rules["rake_cap"])

    net = [-paid(seat) for seat in range(1, players + 1)]
    share, odd_chips = divmod(pot - rake, len(winners))
    for place, seat in enumerate(winners):
        net[seat - 1] += share + (place < odd_chips)
    assert list(record["net"]) == net, f"net is {record['net']}, should be {net}"
    return SimpleNamespace(
        net=net,
        pot=pot,
        rake=rake,
        winners=winners,
        moves=len(moves),
        folded=sorted(first.folded),
        shown=first.live if len(first.live) > 1 else [],
        tie=tie,
        capped=first.capped,
    )


def in_range(text, rules):
    """{hand: weight} for "random", "AhKh7d", "AhKhxx" or a range such as "21+,15-20:0.5"."""
    hands = [frozenset(cards) for cards in combinations(deck(rules), 3)]
    if text == "random":
        return dict.fromkeys(hands, 1)
    if re.fullmatch(f"([{RANKS}][{SUITS}]|xx){{3}}", text):
        named = [card for card in re.findall("..", text) if card != "xx"]
        assert len(set(named)) == len(named), f"a card is named twice: {text}"
        return {hand: 1 for hand in hands if hand.issuperset(named)}
    weights = {}
    for part in text.split(","):
        term, _, weight = part.strip().partition(":")
        weights.update(dict.fromkeys(matching(term, hands, rules), Fraction(weight or 1)))
    return {hand: weight for hand, weight in weights.items() if weight}


def matching(term, hands, rules):
    """The hands that one term of a range names."""
    held = {hand: holding(hand, rules) for hand in hands}
    if term in KINDS:
        return [hand for hand, (kind, _) in held.items() if kind == term]
    if term.endswith("+"):
        enough = [strength(hand, rules) for hand, (_, points) in held.items() if points >= int(term[:-1])]
        weakest = min(enough, default=None)
        return [hand for hand in hands if enough and strength(hand, rules) >= weakest]
    low, _, high = term.partition("-")
    trips_apart = settings(rules)["trips"] == "always"
    return [
        hand
        for hand, (kind, points) in held.items()
        if int(low) <= points <= int(high or low) and not (trips_apart and kind == "trips")
    ]


def equity(hands, dead, rules):
    """[(win, tie, equity)] by player, each given as {hand: weight}; None when no deal fits."""
    strengths = {hand: strength(hand, rules) for player in hands for hand in player}
    dead = set(dead)
    tallies = [[Fraction(0)] * 3 for _ in hands]
    total = 0
    for deal in product(*hands):
        if len(dead.union(*deal)) < len(dead) + 3 * len(deal):
            continue
        weight = prod(Fraction(player[hand]) for player, hand in zip(hands, deal, strict=True))
        total += weight
        best = max(strengths[hand] for hand in deal)
        winners = [player for player, hand in enumerate(deal) if strengths[hand] == best]
        for player in winners:
            tallies[player][0 if len(winners) == 1 else 1] += weight
            tallies[player][2] += weight / len(winners)
    return [tuple(value / total for value in tally) for tally in tallies] if total else None
