"""A person who follows a printed cheat sheet: they read its words, and nothing else."""

import re
from copy import deepcopy
from math import inf
from types import SimpleNamespace

from twins.seka_betting import SIZED, Betting
from twins.seka_log import check_deal
from twins.seka_rules import holding, settings

TRIPS = 1000  # points that stand for the word, where trips always win
SPAN = r"(\d+|trips)(?:-(\d+)|(\+))?"


def within(value, text):
    """Whether a value is in a span such as `3`, `1-2`, `26+` or `trips`."""
    low, high, is_open = re.fullmatch(SPAN, text).groups()
    if low == "trips":
        return value == TRIPS
    return int(low) <= value <= (inf if is_open else int(high or low))


def holds(phrase, turn):
    """Whether one phrase of a row's `when` is true of a turn."""
    if phrase in turn.words:
        return True
    if found := re.fullmatch(r"pot(?: over (\d+))?(?: up to (\d+))? bets?", phrase):
        over, up_to = found.groups()
        is_over = over is None or turn.pot > int(over) * turn.price
        return is_over and (up_to is None or turn.pot <= int(up_to) * turn.price)
    if found := re.fullmatch(r"bet up to (\d+)", phrase):
        return turn.facts["bet"] <= int(found[1])
    for name, value in turn.facts.items():
        if found := re.fullmatch(rf"{name} (\d\S*)|(\d\S*) {name}", phrase):
            return within(value, found[1] or found[2])
    return False


def row_for(rows, turn):
    """The one row whose phrases are all true. Two such rows, or none, is a fault."""
    found = [row for row in rows if all(holds(phrase, turn) for phrase in row["when"].split(", "))]
    assert len(found) == 1, f"{turn} has the rows {found}"
    return found[0]


def advice(play, points, ante):
    """The words of a row's `play` for a hand."""
    ranges, _, bluff = play.partition("; bluff with ")
    if bluff == str(points):
        return f"bet {ante}"
    by_span = dict(words.split(" ", 1) for words in ranges.split(", "))
    (words,) = [words for span, words in by_span.items() if within(points, span)]
    return words


def move_by(words, betting):
    """The move and amount for some advice, with the sheet's rule for what is not allowed."""
    legal = betting.legal()
    move = words.split()[0].replace("double", "raise")
    amount = int(words.split()[-1]) if " " in words else 0
    if move not in legal:
        move = next(move for move in ("call", "open", "show", "all-in") if move in legal)
        amount = 0
    if legal[move] is None:
        return move, None
    least, most = legal[move]
    return move, min(max(amount, least), most)


def turn_of(betting, earlier, dealt_in, carried, ante):
    """What the seat to move sees, given the `earlier` moves of the deal."""
    seat = betting.seat
    blinds = [2 * move["paid"] for move in earlier if move["move"] == "blind"]
    own = [move["move"] for move in earlier if move["seat"] == seat]
    is_raised = betting.bet > max([ante, *blinds])
    if own[-1:] == ["blind"]:
        words = ["After your blind", "raised" if is_raised else "unraised"]
    elif betting.round > 1:
        words = ["Later", "opened" if betting.opener else "unopened"]
    elif carried:
        words = ["Replay", "facing a bet" if betting.bet else "no bet"]
    elif is_raised:
        words = ["Round 1", "facing a raise"]
    elif blinds:
        words = ["Round 1", "facing a blind"]
    else:
        words = ["Round 1", f"facing a bet of {ante}" if betting.bet else "no bet"]
    facts = {
        "seat": seat,
        "round": betting.round,
        "bet": betting.bet,
        "opponents?": len(betting.live) - 1,
        "in before you": sum(other < seat for other in betting.live),
        "after you": sum(other > seat for other in dealt_in),
    }
    price = betting.bet - betting.stake[seat - 1]
    return SimpleNamespace(words=words, facts=facts, pot=carried + betting.pot, price=price)


def is_too_cheap(turn):
    """Whether the sheet's note forbids a fold, where a call pays only the difference."""
    is_free = turn.facts["bet"] and not turn.price
    return is_free or ("Later" in turn.words and turn.pot > 19 * turn.price)


def check_betting(rows, seat, betting, deal, moves, carried):
    """Check a seat's moves in one deal, and yield the rows that it used."""
    rules = betting.rules
    dealt_in = list(betting.live)
    for number, move in enumerate(moves):
        amount = move["paid"] + betting.stake[move["seat"] - 1] if move["move"] in SIZED else None
        if move["seat"] == seat:
            expected = None
            if "blind" in betting.legal():
                offer = SimpleNamespace(words=["Offered a blind"], facts={"seat": seat})
                row = row_for(rows, offer)
                expected = {"bet blind": ("blind", None), "look at your cards": None}[row["play"]]
                yield row["when"]
            if expected is None:
                kind, points = holding(deal["dealt"][seat - 1], rules)
                if kind == "trips" and rules["trips"] == "always":
                    points = TRIPS
                turn = turn_of(betting, moves[:number], dealt_in, carried, rules["ante"])
                row = row_for(rows, turn)
                words = advice(row["play"], points, rules["ante"])
                if words == "fold" and rules["call"] == "difference" and is_too_cheap(turn):
                    words = "call"
                expected = move_by(words, betting)
                yield row["when"]
            assert (move["move"], amount) == expected, f"{row} in {deal} at move {number}"
        betting.play(move["move"], amount, move.get("loser"))


def check_answer(rows, answer, tied, can_pay):
    """Check an answer to the offer of a replay, and return the row that it used."""
    offer = SimpleNamespace(words=["Offered a replay"], facts={"tied": len(tied)})
    row = row_for(rows, offer)
    joins = {
        "join": True,
        "stay out": False,
        "join only if you would be last to move": answer["seat"] > max(tied),
    }[row["play"]]
    assert (answer["move"] == "join") == (joins and can_pay), f"{row}: {answer} after {tied}"
    return row["when"]


def rows_used(rows, seat, record, rules):
    """Check that a seat followed the sheet in a logged hand with no rake. Yield each row's use."""
    rules = settings(rules)
    players = len(record["dealt"])
    betting = Betting(rules, players, stacks=record.get("stacks"))
    deal, moves, carried = record, record["moves"], 0
    for replay in [*record.get("replays", []), None]:
        yield from check_betting(rows, seat, deepcopy(betting), deal, moves, carried)
        if replay is None:
            return
        tied, *side_pots = check_deal(betting, deal["dealt"], moves, rules, carried)
        chips = list(betting.chips)
        for pot in side_pots:
            for winner, share in pot.shares().items():
                chips[winner - 1] += share
        answers = [move for move in replay["moves"] if move["move"] in ("join", "decline")]
        price = tied.chips * (1 / len(tied.winners) if rules["buy_in"] == "share" else 0.5)
        for answer in answers:
            if answer["seat"] == seat:
                yield check_answer(rows, answer, tied.winners, chips[seat - 1] >= price)
            chips[answer["seat"] - 1] -= answer["paid"]
        joined = [answer["seat"] for answer in answers if answer["move"] == "join"]
        betting = Betting(rules, players, [*tied.winners, *joined], chips)
        deal, moves = replay, replay["moves"][len(answers) :]
        carried = tied.chips + sum(answer["paid"] for answer in answers)
