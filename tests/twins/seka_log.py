"""Checks of logged Seka hands and sessions. A fault is an AssertionError that names it."""

from fractions import Fraction
from math import ceil, inf
from types import SimpleNamespace

from twins.seka_betting import SIZED, Betting
from twins.seka_pots import rake, showdown_pots, uncontested_pot
from twins.seka_rules import deck, exact, settings, strength

MAX_REPLAYS = 10
MAX_REPLAYED_POT = 100_000_000


def check_cards(betting, dealt, rules):
    assert len(dealt) == len(betting.paid), "one entry a seat"
    seats_dealt = [seat for seat, hand in enumerate(dealt, 1) if hand is not None]
    assert seats_dealt == betting.live, "wrong seats in"
    assert all(len(dealt[seat - 1]) == 3 for seat in betting.live), "a hand is three cards"
    cards = [card for seat in betting.live for card in dealt[seat - 1]]
    assert len(set(cards)) == len(cards), f"a card was dealt twice: {dealt}"
    assert set(cards) <= set(deck(rules)), f"a card is not in the deck: {dealt}"


def check_moves(betting, moves, strengths):
    for move in moves:
        seat = betting.seat
        loser = None
        assert seat is not None, f"after the end: {move}"
        assert move["seat"] == seat, f"out of turn: {move}"
        if move["move"] == "show" and (rival := betting.rival()):
            loser = rival if strengths[seat] > strengths[rival] else seat
        amount = move["paid"] + betting.stake[seat - 1] if move["move"] in SIZED else None
        cost = betting.play(move["move"], amount, loser)
        assert move["paid"] == cost, f"should have paid {cost}: {move}"
        assert move.get("loser") == loser, f"the loser should be {loser}: {move}"
    assert betting.seat is None, f"seat {betting.seat} has still to act"


def check_deal(betting, dealt, moves, rules, carried=0, earlier_moves=()):
    """Play one deal through `betting`. Return its pots, lowest first, each with its winners."""
    check_cards(betting, dealt, rules)
    strengths = {seat: strength(dealt[seat - 1], rules) for seat in betting.live}
    check_moves(betting, moves, strengths)
    if len(betting.live) == 1:
        pots = [uncontested_pot(betting, carried, [*earlier_moves, *moves])]
    else:
        pots = showdown_pots(betting, carried)
    for pot in pots:
        best = max(strengths[seat] for seat in pot.open_to)
        pot.winners = [seat for seat in pot.open_to if strengths[seat] == best]
    return pots


def check_answers(answers, invited, tied, chips, rules):
    """Check who buys in to the replay of the pot `tied`. Return {seat: paid} for those who do."""
    share = Fraction(1, len(tied.winners)) if rules["buy_in"] == "share" else exact(rules["buy_in"])
    price = ceil(tied.chips * share)
    assert [move["seat"] for move in answers] == invited, f"seats {invited} must join or decline"
    for move in answers:
        assert (move["move"], move["paid"]) in [("join", price), ("decline", 0)], (
            f"at {price}: {move}"
        )
        assert move["paid"] <= chips[move["seat"] - 1], f"cannot afford the buy-in: {move}"
    return {move["seat"]: price for move in answers if move["move"] == "join"}


def replay(record, rules):
    """Check one logged hand with its replays, and return what happened in it.

    `folded`, `shown`, `tie` and `capped` describe the first deal. `pots` are in the order that
    they were paid, `pot` is their sum, and `winners` won the last deal's lowest pot.
    """
    rules = settings(rules)
    players = len(record["dealt"])
    stacks = record.get("stacks", [inf] * players)
    assert players >= 2, "a table seats at least two"
    assert len(stacks) == players and min(stacks) >= 1, (
        f"every seat needs a stack with chips: {stacks}"
    )
    net = [0] * players
    paid_pots = []

    def chips():
        return [stack + won for stack, won in zip(stacks, net, strict=True)]

    def collect(payments):
        for seat, paid in payments:
            net[seat - 1] -= paid

    def pay_out(pots):
        for pot in pots:
            pot.rake = rake(pot, paid_pots, rules)
            paid_pots.append(pot)
            for seat, share in pot.shares().items():
                net[seat - 1] += share

    first = betting = Betting(rules, players, stacks=stacks)
    lowest, *side_pots = check_deal(betting, record["dealt"], record["moves"], rules)
    collect(enumerate(betting.paid, 1))
    tie = len(lowest.winners) > 1
    moves = list(record["moves"])
    replays = record.get("replays", [])
    done = 0
    while len(lowest.winners) > 1 and rules["ties"] == "replay":
        if done == MAX_REPLAYS or lowest.chips > MAX_REPLAYED_POT:
            break
        assert done < len(replays), "a tie was not replayed"
        pay_out(side_pots)
        deal = replays[done]
        invited = sorted(
            set(betting.live + betting.folded + betting.outshown) - set(lowest.winners)
        )
        answers = deal["moves"][: len(invited)]
        bets = deal["moves"][len(invited) :]
        joined = check_answers(answers, invited, lowest, chips(), rules)
        collect(joined.items())
        betting = Betting(rules, players, [*lowest.winners, *joined], chips())
        carried = lowest.chips + sum(joined.values())
        lowest, *side_pots = check_deal(
            betting, deal["dealt"], bets, rules, carried, moves + answers
        )
        collect(enumerate(betting.paid, 1))
        moves += deal["moves"]
        done += 1
    assert done == len(replays), "a replay after the hand was settled"
    pay_out([lowest, *side_pots])

    kept = sum(pot.rake for pot in paid_pots)
    assert list(record["net"]) == net, f"net is {record['net']}, should be {net}"
    assert record.get("rake", kept) == kept, f"rake is {record['rake']}, should be {kept}"
    return SimpleNamespace(
        net=net,
        pot=sum(pot.chips for pot in paid_pots),
        pots=paid_pots,
        rake=kept,
        winners=lowest.winners,
        moves=len(moves),
        folded=sorted(first.folded),
        shown=first.live if len(first.live) > 1 else [],
        compared=first.compared - set(first.folded),
        tie=tie,
        capped=first.capped,
    )


def session(records, rules, stacks, length, max_rebuys=0):
    """Check all the hands of a session. Return each player's `net`, `hands`, `rebuys` and `left`.

    Those and the starting `stacks` are lists by player.
    """
    chips = dict(enumerate(stacks, 1))
    hands = dict.fromkeys(chips, 0)
    rebuys = dict.fromkeys(chips, 0)
    seated = list(chips)
    for number, record in enumerate(records, 1):
        assert number <= length and len(seated) > 1, f"hand {number} is after the session's end"
        assert record["session"] == records[0]["session"] >= 1, (
            f"hand {number} is of session {record['session']}"
        )
        assert record["hand"] == number, f"hand {number} is numbered {record['hand']}"
        assert record["players"] == seated, f"hand {number} should seat {seated}"
        bought = [0 if chips[player] else stacks[player - 1] for player in seated]
        assert record.get("rebuys") == (bought if max_rebuys else None), f"hand {number}: {bought}"
        for player, amount in zip(seated, bought):
            if amount:
                chips[player] = amount
                rebuys[player] += 1
        carried = [chips[player] for player in seated]
        assert record.get("stacks") == carried, f"hand {number} should have the stacks {carried}"
        for player, net in zip(seated, replay(record, rules).net, strict=True):
            chips[player] += net
            hands[player] += 1
        # The first player after the dealer who has chips deals next, and so takes the last seat.
        left = [player for player in seated if chips[player] > 0 or rebuys[player] < max_rebuys]
        seated = left[1:] + left[:1]
    assert len(records) == length or len(seated) < 2, (
        f"the session stops early, after {len(records)} hands"
    )
    return SimpleNamespace(
        net=[chips[player] - stacks[player - 1] * (1 + rebuys[player]) for player in chips],
        hands=list(hands.values()),
        rebuys=list(rebuys.values()),
        left=[player not in seated for player in chips],
    )
