"""`check` follows stacks, totals and the deal from hand to hand, or says that it could not."""

from random import Random

import pytest
from logged_hands import faults, played, write_log

from cardodds import golf, seka
from helpers import read_log


def test_a_session_of_the_largest_stacks_passes_and_is_followed(tmp_path):
    seka.simulate(
        "random", players=3, stack="1e9", sessions=2, length=9, seed=1, log=tmp_path / "log.jsonl"
    )
    report = seka.check(tmp_path / "log.jsonl")
    assert max(max(record["stacks"]) for record in read_log(tmp_path / "log.jsonl")) > 10**9
    assert (report.rows, report.meta["followed"]) == ([], 16)


def test_stacks_are_followed_through_sessions_that_are_logged_together(tmp_path):
    seka.simulate(
        "odds", players=3, stack=900, sessions=2, length=5, seed=1, log=tmp_path / "ours.jsonl"
    )
    log = sorted(read_log(tmp_path / "ours.jsonl"), key=lambda record: record["hand"])
    for record in log[5::2]:
        record["stacks"][record["players"].index(2)] += 100
    ((line, kind, problem),) = faults(tmp_path, seka, log)
    assert (line, kind) == (6, "stacks") and problem.startswith(
        "stacks: player 2 ended hand 2 with "
    )
    # With a hand missing, the change cannot be called a fault.
    assert not faults(tmp_path, seka, log[:3] + log[4:])


def test_totals_are_followed_to_the_end_of_a_match(tmp_path):
    golf.simulate("flip", matches=1, seed=1, log=tmp_path / "ours.jsonl")
    first, second, *rest = log = read_log(tmp_path / "ours.jsonl")
    totals = [first["scores"][first["players"].index(player)] for player in second["players"]]
    assert not faults(tmp_path, golf, [first, second | {"totals": totals}, *rest])
    assert faults(tmp_path, golf, [first, second | {"totals": [totals[0] + 1, totals[1]]}])[0][
        :2
    ] == (2, "totals")
    assert "already ended" in faults(tmp_path, golf, [*log, first | {"hand": len(log) + 1}])[0][2]


def session(hands, seed=1, moves_deal=True):
    """Return heads-up hands with stacks, in each of which seat 1 folds at once."""
    players = ["Ann", "Bob"]
    chips = {"Ann": 100, "Bob": 100}
    records = []
    for number in range(1, hands + 1):
        stacks = [chips[player] for player in players]
        state = seka.State.deal(seed, number, stacks=stacks).after("fold")
        records.append(state.record | {"hand": number, "session": 1, "players": players})
        for player, net in zip(players, state.result):
            chips[player] += net
        if moves_deal:
            players = players[::-1]
    return records


def match(hands, seed=1, moves_deal=True, rules=None):
    """Return the hands of a three-player match, which may go on after it is over."""
    players = [1, 2, 3]
    records = []
    for number in range(1, hands + 1):
        state = played(golf.State.deal(seed, number, players=3, rules=rules), Random(number))
        records.append(state.record | {"match": 1, "players": players})
        if moves_deal:
            players = players[1:] + players[:1]
    return records


def renamed(records, name):
    return [record | {"hand": name(record["hand"])} for record in records]


def hands_and_kinds(folder, game, records):
    return [(row["hand"], row["kind"]) for row in game.check(write_log(folder, records)).rows]


NAMES = {
    "numbers": int,
    "text": str,
    "padded": "{:03}".format,
    "prefixed": "hand-{}".format,
    "iso": lambda number: f"2025-03-01T21:{3 * number:02}:00Z",
    "local": lambda number: f"2025-03-01 21:{3 * number:02}",
    "unix": lambda number: 1_740_000_000 + 47 * number,
    "fractional": lambda number: 1_740_000_000.25 + 47 * number,
}
ORDERS = pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])


@ORDERS
@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_a_stack_that_changes_between_hands_is_a_fault_of_the_later_one(tmp_path, name, step):
    records = renamed(session(12), name)
    report = seka.check(write_log(tmp_path, records[::step]))
    assert (report.rows, report.meta["followed"], len(report.notes)) == ([], 11, 1)

    for record in records[9:]:
        record["stacks"][record["players"].index("Bob")] -= 10
    (row,) = seka.check(write_log(tmp_path, records[::step])).rows
    assert (str(row["hand"]), row["kind"]) == (str(name(10)), "stacks")
    assert row["line"] == (10 if step == 1 else 3)
    assert row["problem"].endswith("with 110, and starts this one with 100")


def session_with_a_rebuy():
    """Return three hands in which seat 1 folds. Ann loses her 10 in the first, and buys 50."""
    hands = [
        (["Ann", "Bob"], [10, 100], None),
        (["Bob", "Ann"], [110, 50], [0, 50]),
        (["Ann", "Bob"], [60, 100], [0, 0]),
    ]
    records = []
    for number, (players, stacks, rebuys) in enumerate(hands, 1):
        state = seka.State.of(["7h 8d 9c", "Ah Kh Qh"], stacks=stacks)
        record = (state if state.is_over else state.after("fold")).record
        records.append(record | {"hand": number, "session": 1, "players": players})
        records[-1]["rebuys"] = rebuys
    return records


@ORDERS
def test_stacks_are_followed_through_a_rebuy_and_a_top_up(tmp_path, step):
    records = session_with_a_rebuy()
    for last in ({}, {"stacks": [60, 125], "rebuys": [0, 25]}):
        records[2] |= last
        report = seka.check(write_log(tmp_path, records[::step]))
        assert (report.rows, report.meta["followed"]) == ([], 2)


@ORDERS
@pytest.mark.parametrize(
    ("rebuys", "kind", "problem"),
    [
        (None, "stacks", 'with 0, and starts this one with 50; chips that were bought belong in "'),
        ([0, 40], "stacks", "'Ann' ended hand 1 with 0, bought 40, and starts this one with 50"),
        ([50, 0], "stacks", "'Bob' ended hand 1 with 110, bought 50, and starts this one with 110"),
        ([0, 60], "stacks", "seat 2 bought 60, but starts with only 50"),
        ([50], "stacks", "each of 2 seats, and gives 1"),
        ([0, -50], "format", "whole numbers"),
        ([0, 49.5], "format", "whole numbers"),
        ([False, True], "format", "whole numbers"),
        (50, "format", "rebuys must be a list"),
    ],
)
def test_a_wrong_rebuy_is_a_fault_of_its_hand(tmp_path, step, rebuys, kind, problem):
    records = session_with_a_rebuy()
    records[1]["rebuys"] = rebuys
    (row,) = seka.check(write_log(tmp_path, records[::step])).rows
    assert (row["hand"], row["kind"]) == (2, kind)
    assert problem in row["problem"]


def test_a_rebuy_needs_stacks(tmp_path):
    record = seka.State.deal(1).after("fold").record
    assert hands_and_kinds(tmp_path, seka, [record | {"rebuys": [0, 0]}]) == []
    assert hands_and_kinds(tmp_path, seka, [record | {"rebuys": [0, 9]}]) == [(None, "stacks")]


@ORDERS
@pytest.mark.parametrize("name", [int, str])
def test_totals_are_carried_through_hands_that_do_not_give_them(tmp_path, name, step):
    records = renamed(match(4, rules=golf.Rules(holes=3)), name)
    assert hands_and_kinds(tmp_path, golf, records[:3][::step]) == []
    assert hands_and_kinds(tmp_path, golf, records[::step]) == [(name(4), "totals")]
    records[2]["totals"] = [1, 1, 1]
    assert hands_and_kinds(tmp_path, golf, records[:3][::step]) == [(name(3), "totals")]


@ORDERS
@pytest.mark.parametrize("lengths", [(3, 5), (5, 3), (2, 2, 2), (3, 1, 1, 2)], ids=str)
@pytest.mark.parametrize(("game", "evening"), [(seka, session), (golf, match)])
def test_several_evenings_in_one_log_each_start_again(tmp_path, game, evening, lengths, step):
    rules = {"rules": golf.Rules(holes=9)} if game is golf else {}
    records = [
        record for seed, hands in enumerate(lengths) for record in evening(hands, seed, **rules)
    ]
    report = game.check(write_log(tmp_path, records[::step]))
    assert report.rows == []
    assert report.meta["followed"] == sum(lengths) - len(lengths)
    assert len(report.notes) == 1


@ORDERS
@pytest.mark.parametrize("name", [int, NAMES["iso"]])
@pytest.mark.parametrize(("game", "series"), [(seka, session), (golf, match)])
def test_a_deal_that_never_moves_is_a_fault(tmp_path, game, series, name, step):
    records = renamed(series(3, moves_deal=False), name)
    found = hands_and_kinds(tmp_path, game, records[::step])
    assert sorted(found) == [(name(2), "dealer"), (name(3), "dealer")]


def test_the_deal_must_move_the_right_way_but_may_do_either_when_a_player_leaves(tmp_path):
    first, second = match(2)
    assert hands_and_kinds(tmp_path, golf, [first, second | {"players": [3, 1, 2]}]) == [
        (2, "dealer")
    ]
    three = seka.State.deal(1, players=3).after("fold").after("fold").record
    two = seka.State.deal(2).after("fold").record
    for players in ([2, 3], [3, 2]):
        records = [
            three | {"hand": 1, "session": 1, "players": [1, 2, 3]},
            two | {"hand": 2, "session": 1, "players": players},
        ]
        assert hands_and_kinds(tmp_path, seka, records) == []


def test_fixed_seats_outside_a_session_are_no_fault(tmp_path):
    log = tmp_path / "log.jsonl"
    seka.simulate("odds", hands=9, stack=100, rotate=False, seed=1, threads=1, log=log)
    assert seka.check(log).rows == []


def without(key):
    return lambda records: [record | {key: None} for record in records]


@pytest.mark.parametrize(
    ("spoil", "count", "line", "reason"),
    [
        (without("session"), 4, 1, 'it has no "session"'),
        (without("players"), 4, 1, 'it does not list its "players"'),
        (without("hand"), 4, 1, 'its "hand" is neither a number nor an ISO 8601 time'),
        (lambda log: renamed(log, "{}f3a".format), 4, 1, 'its "hand" is neither'),
        (lambda log: [log[0], *log[2:]], 1, 2, "hands may be missing before it"),
        (lambda log: renamed([log[0], *log[2:]], NAMES["iso"]), 1, 2, "hands may be missing"),
        (lambda log: [log[2], log[3], log[1]], 1, 3, "it is out of order"),
    ],
)
def test_a_note_says_what_could_not_be_followed(tmp_path, spoil, count, line, reason):
    report = seka.check(write_log(tmp_path, spoil(session(4))))
    assert report.rows == []
    assert report.notes[1].startswith(
        f"Hands whose stacks could not be followed from the hand before: {count}. "
        f"The first is on line {line}: {reason}"
    )


def test_faulty_hands_between_time_stamps_do_not_put_the_blame_on_the_next(tmp_path):
    records = renamed(session(5), NAMES["unix"])
    records[1]["net"] = [0, 0]
    records[2]["net"] = [0, 0]
    records[3]["stacks"] = [120, 80]
    assert [kind for _, kind in hands_and_kinds(tmp_path, seka, records[:4])] == ["net", "net"]
