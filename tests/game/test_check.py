"""`check` passes good logs, and finds what is damaged in any field."""

import gzip
import io
import json
from copy import deepcopy
from functools import cache, reduce
from operator import getitem
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardodds import golf, seka
from cardodds.game.checking import logged_hands
from cardodds.golf.logs.referee import referee as golf_referee
from cardodds.inputs.text import TextFile
from cardodds.seka.logs.referee import referee
from helpers import ROOT, csv_rows, read_log, twin_rules
from twins import seka as twin

RELEASED = ROOT / "tests" / "released"
GOLF = read_log(RELEASED / "golf-log-1.jsonl")[0]
SEKA = {
    "hand": 7,
    "dealt": [["Ah", "Ad", "Jd"], ["Qs", "Js", "8d"]],
    "moves": [
        {"seat": 1, "move": "bet", "paid": 10},
        {"seat": 2, "move": "raise", "paid": 25},
        {"seat": 1, "move": "open", "paid": 25},
        {"seat": 2, "move": "call", "paid": 25},
    ],
    "net": [60, -60],
}
TABLES = [
    (seka.Rules(), 2, None),
    (seka.Rules.load("svara", rake_percent=5, call="difference"), 8, None),
    (seka.Rules.load("russian"), 5, [500, 30, 200, 7, 90]),
    (seka.Rules.load("bulgarian", rake_percent=3, rake_cap=9), 9, [150] * 9),
]


def problems(folder, game, records, **options):
    """The problem of each record, or None."""
    (folder / "log.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    found = {
        row["line"]: row["problem"] for row in game.check(folder / "log.jsonl", **options).rows
    }
    return [found.get(line) for line in range(1, len(records) + 1)]


def played(state, random):
    while not state.is_over:
        move = random.choice(state.legal)
        amounts = state.amounts(move) if isinstance(state, seka.State) else ()
        state = state.after((move, random.choice(amounts)) if amounts else move)
    return state


def seka_records(table, count):
    rules, players, stacks = table
    deals = (
        seka.State.deal(1, hand, players=players, stacks=stacks, rules=rules)
        for hand in range(1, count + 1)
    )
    return [played(state, Random(hand)).record for hand, state in enumerate(deals)]


def places(part, path=()):
    """The path to everything in a record."""
    for key in (
        part if isinstance(part, dict) else range(len(part)) if isinstance(part, list) else ()
    ):
        yield (*path, key)
        yield from places(part[key], (*path, key))


def changed(record, path, change):
    record = parent = deepcopy(record)
    for key in path[:-1]:
        parent = parent[key]
    if change is None:
        del parent[path[-1]]
    else:
        parent[path[-1]] = change(parent[path[-1]])
    return record


def test_the_released_logs_pass_under_their_rules(cli):
    result = cli("golf check --format csv", RELEASED / "golf-log-1.jsonl")
    assert (
        result[:2] == (0, "line,hand,problem,kind\n")
        and "Hands checked: 2. With a fault: 0.\n" in result.err
    )
    assert cli("seka check --rules svara --format csv", RELEASED / "seka-log-1.jsonl").rows == []
    assert cli("seka check --format csv", RELEASED / "seka-sessions-log-1.jsonl").rows == []
    result = cli("seka check --format csv", RELEASED / "seka-log-1.jsonl")
    assert (result.code, len(csv_rows(result.out))) == (1, 5) and "--rules" in result.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        (
            golf,
            {
                "hands": 200,
                "players": 6,
                "rotate": True,
                "rules": golf.Rules(forget=0.5, values="K=-2"),
            },
        ),
        (golf, {"matches": 9, "totals": "44,31"}),
        (
            seka,
            {
                "hands": 300,
                "players": 7,
                "rotate": True,
                "rules": seka.Rules.load("svara", rake_percent=5),
            },
        ),
        (seka, {"sessions": 20, "length": 20, "stack": 300, "players": 5, "rules": "russian"}),
    ],
)
def test_a_simulation_passes_under_the_rules_that_its_log_names(tmp_path, game, options):
    game.simulate("random", seed=1, threads=1, log=tmp_path / "log.jsonl", **options)
    report = game.check(tmp_path / "log.jsonl")
    assert (report.rows, report.meta["hands"]) == ([], len(read_log(tmp_path / "log.jsonl")))


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table[0].describe())
def test_seka_faults_are_the_ones_that_the_twin_finds(tmp_path, table):
    """A change may give another legal hand, so the twin is the judge."""
    good = seka_records(table, 60)
    chosen = [good[0], *[record for record in good if "replays" in record][:1]]
    assert len(chosen) == 2 or table[0].ties == "split"
    changes = {
        int: [lambda n: n + 1, lambda n: n - 1],
        str: [lambda word: "call" if word.islower() and len(word) > 2 else "As", lambda _: "fold"],
        dict: [None],
    }
    damaged = [
        changed(record, path, change)
        for record in chosen
        for path in places(record)
        if path != ("rules",)
        for change in changes.get(type(reduce(getitem, path, record)), [])
    ]

    def is_legal(record):
        try:
            twin.replay(record, twin_rules(table[0]))
        except (AssertionError, LookupError, ValueError, StopIteration):
            return False
        return True

    found = problems(tmp_path, seka, good + damaged)
    assert [problem is None for problem in found] == [is_legal(record) for record in good + damaged]
    assert not any(found[: len(good)]) and sum(map(bool, found)) > len(damaged) / 2


def test_every_field_of_a_golf_hand_is_checked(tmp_path):
    paths = [path for path in places(GOLF) if path[0] not in ("hand", "match", "players")]
    wrong = [changed(GOLF, path, lambda _: 99) for path in paths]
    wrong += [
        changed(GOLF, path, None) for path in paths if path[-1] != "seat" and path != ("scores",)
    ]
    wrong += [
        changed(GOLF, path, lambda n: n % 3 + 1) for path in paths if path[-1] in ("seat", "slot")
    ]
    assert len(wrong) > 150 and all(problems(tmp_path, golf, wrong))


@pytest.mark.parametrize(
    ("game", "path", "value", "problem"),
    [
        (seka, ("dealt", 1, 0), "Ah", "Ah appears twice"),
        (seka, ("dealt", 1, 0), "2h", "2h is not in the deck"),
        (seka, ("moves", 1, "seat"), 1, "move 2: seat 1 plays out of turn"),
        (seka, ("moves", 1, "seat"), "2", "move 2: seat '2' is not a number"),
        (
            seka,
            ("moves", 1, "paid"),
            19,
            "move 2: ('raise', 19) is not legal; seat 2 may play fold, call, raise=20..100",
        ),
        (seka, ("moves", 3, "paid"), 15, "move 4: seat 2's call has paid 15, and it should be 25"),
        (
            seka,
            ("moves",),
            SEKA["moves"][:3],
            "the moves stop before the hand is over: seat 2 is to play",
        ),
        (seka, ("moves",), SEKA["moves"] * 2, "move 5: 'bet' is not legal: the hand is over"),
        (seka, ("net", 1), -59, "net: seat 2's should be -60, not -59"),
        (seka, ("rake",), 3, "rake should be 0, not 3"),
        (seka, ("stacks",), [500, 50], "move 4: 'call' is not legal; seat 2 may play fold, all-in"),
        (seka, ("stacks",), [500], "stacks must give the chips of each of 2 seats"),
        (seka, ("players",), [1, 1], "players must name a different player"),
        (seka, ("rules",), "classic max_bet=20", "move 2: "),
        (seka, ("rules",), "club.toml", "rules: unknown preset 'club.toml'"),
        (
            seka,
            ("replays",),
            [{"dealt": SEKA["dealt"], "moves": []}],
            "the hand has 0 replays, not 1",
        ),
        (golf, ("dealt", 1), list("JJJ6"), "J appears 5 times"),
        (golf, ("moves", 3, "slot"), 2, "move 4: ('take', 2) is not a legal move"),
        (golf, ("scores", 2), 21, "scores: seat 3's should be 20, not 21"),
        (golf, ("forgot",), [[1], [], []], "these rules let nobody forget"),
        (golf, ("rules",), "classic values=A=5", "scores: seat 2's should be 18"),
    ],
)
def test_the_first_fault_is_named(tmp_path, game, path, value, problem):
    good = SEKA if game is seka else GOLF
    found = problems(
        tmp_path, game, [good, changed({path[0]: None} | good, path, lambda _: value), good]
    )
    assert found[::2] == [None, None] and problem in found[1]


def test_a_server_needs_few_keys_and_may_spell_cards_its_own_way(tmp_path):
    moves = [
        {"move": "look"},
        {"move": "bet", "paid": 10.0, "at": "21:30"},
        {"move": "fold", "loser": None},
    ]
    record = {
        "table": "x",
        "players": ["Оля", "Bob"],
        "dealt": ["Тч Тб Вб", ["Q♠", "10s", "joker"]],
        "moves": moves,
    }
    assert problems(tmp_path, seka, [record, record | {"net": [10.0, -10.0]}]) == [None, None]


def test_a_golf_card_with_a_suit_is_not_both_dealt_and_drawn(tmp_path):
    flips = [{"move": "flip", "slot": slot} for slot in (1, 1, 2, 2, 3, 3, 4)]
    records = [
        {
            "dealt": ["2h 3h 4h 5h", "2s 3s 4s 5s"],
            "top": "9d",
            "moves": [*flips, {"move": "keep", "slot": 4, "drawn": card}],
        }
        for card in ("2d", "2h")
    ]
    assert problems(tmp_path, golf, records) == [
        None,
        "2h appears twice, and the cards in play hold only 1",
    ]


@pytest.mark.parametrize(
    "line",
    [
        b"oops",
        b'{"hand":',
        b"[1]",
        b"\xff\xfe\x81",
        b"\0" * 99,
        b"[" * 99_999,
        b"9" * 9999,
        b"x" * 2_500_000,
    ],
    ids=lambda line: repr(line[:6]),
)
def test_a_line_that_is_no_hand_is_one_row(cli, monkeypatch, line):
    good, bad = json.dumps(SEKA).encode(), json.dumps(SEKA | {"net": [0, 0]}).encode()
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(b"\r\n".join([good, b"", line, good, bad])))
    )
    result = cli("seka check - --format csv")
    assert (result.code, [(row["line"], row["hand"]) for row in csv_rows(result.out)]) == (
        1,
        [("3", ""), ("5", "7")],
    )


def test_what_is_no_log_is_bad_input(cli, tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    (tmp_path / "log.jsonl.gz").write_bytes(gzip.compress(json.dumps(GOLF).encode()))
    (tmp_path / "pretty.json").write_text(json.dumps([GOLF, GOLF], indent=2))
    (tmp_path / "array.json").write_text(json.dumps([GOLF, GOLF]))
    (tmp_path / "object.json").write_text(json.dumps(GOLF, indent=2))
    for name, message in [
        ("log.jsonl.gz", "is compressed"),
        *[(f"{each}.json", "one hand on each line") for each in ("pretty", "array", "object")],
        ("empty.jsonl", "holds no hands"),
        ("log.csv", "holds no moves"),
        ("no.jsonl", "cannot read"),
    ]:
        assert message in cli("golf check", name).error


def test_a_hand_comes_with_the_state_before_each_move():
    for hand in logged_hands(
        TextFile(RELEASED / "seka-log-1.jsonl"), referee, seka.Rules.load("svara")
    ):
        moves = [
            move
            for deal in (hand.record, *hand.record.get("replays", []))
            for move in deal["moves"]
        ]
        assert [state.seat for state in hand.states] == [*(move["seat"] for move in moves), None]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(["A", "Ah", "call"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["move", "dealt", "moves"]), inner)
    ),
    max_leaves=5,
)


@cache
def rich_records(game):
    if game is golf:
        return [
            GOLF | {"rules": "classic forget=0.5", "forgot": [[1], [], [2]], "totals": [1, 2, 3]}
        ]
    return [
        record | {"hand": 1, "players": list(range(9))}
        for record in seka_records(TABLES[3], 60)
        if "replays" in record
    ][:2]


@pytest.mark.parametrize("game", [golf, seka])
@settings(max_examples=8)
@given(junk=JUNK)
def test_junk_in_any_field_is_a_one_line_problem_at_worst(tmp_path, game, junk):
    records = [
        changed(record, path, lambda _: junk)
        for record in rich_records(game)[:1]
        for path in places(record)
    ]
    assert records and all(
        0 < len(each) < 999 and "\n" not in each
        for each in problems(tmp_path, game, records)
        if each
    )


def test_notes_say_what_a_hand_was_judged_by_and_what_was_left_unchecked(tmp_path):
    unpaid = {key: value for key, value in SEKA.items() if key != "net"}
    assert problems(tmp_path, seka, [SEKA | {"rules": "max_bet=25"}, unpaid]) == [None, None]
    report = seka.check(tmp_path / "log.jsonl")
    assert (
        '"net"' in report.notes[1]
        and report.notes[1].endswith(": 1.")
        and report.meta["rules"] == "each hand's own"
    )
    assert (
        problems(tmp_path, seka, [SEKA]) == [None]
        and len(seka.check(tmp_path / "log.jsonl").notes) == 1
    )
    assert "raise=20..24" in problems(tmp_path, seka, [SEKA | {"rules": "max_bet=24"}])[0]
    meta = seka.check(tmp_path / "log.jsonl", rules="svara").meta
    assert (meta["rules"], meta["settings"]["max_bet"]) == ("classic max_bet=24", 24)


def test_a_servers_own_habits_get_a_message_that_says_what_to_write(tmp_path):
    exactly = SEKA | {"stacks": [500, 20], "moves": [SEKA["moves"][0], {"move": "all-in"}]}
    assert "cannot pay in full" in problems(tmp_path, seka, [exactly])[0]
    assert (
        'log "keep" or "reject"'
        in problems(tmp_path, golf, [GOLF | {"moves": [{"move": "draw"}]}])[0]
    )


@pytest.mark.parametrize("name", ["O'Neil стол\\1", "x" * 300, 'a "b", c', " 007"])
def test_a_hands_name_comes_back_as_it_came(cli, tmp_path, name):
    problems(tmp_path, seka, [SEKA | {"hand": name, "rake": 1}])
    assert csv_rows(cli("seka check log.jsonl --format csv").out)[0]["hand"] == name


def test_a_session_of_the_largest_stacks_passes_and_is_followed(tmp_path):
    seka.simulate(
        "random", players=3, stack="1e9", sessions=2, length=9, seed=1, log=tmp_path / "log.jsonl"
    )
    report = seka.check(tmp_path / "log.jsonl")
    assert max(max(record["stacks"]) for record in read_log(tmp_path / "log.jsonl")) > 10**9
    assert (
        not report.rows
        and "Hands whose stacks were followed from the hand before: 16." in report.notes
    )


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"moves": 3}, "format"),
        ({"rules": "none"}, "rules"),
        ({"players": [1, 1]}, "players"),
        ({"dealt": ["Ah Ad Jd", "Ah Js"]}, "cards"),
        ({"moves": [{"seat": 2, "move": "bet"}]}, "turn"),
        ({"moves": [{"move": "open"}]}, "move"),
        ({"moves": [{"move": "bet", "paid": 9}]}, "amount"),
        ({"stacks": [500, 0]}, "stacks"),
        ({"net": [-45, 45]}, "net"),
    ],
)
def test_each_fault_has_a_kind_that_the_manual_lists(tmp_path, change, kind):
    assert faults(tmp_path, seka, [SEKA | change])[0][1] == kind
    assert f"`{kind}`" in (ROOT / "docs" / "check.md").read_text(encoding="utf-8")


def test_the_worked_examples_of_the_rules_page_pass_with_the_nets_that_it_gives():
    log, page = (
        ROOT / "docs" / "examples" / "worked.jsonl",
        (ROOT / "docs" / "seka.md").read_text(encoding="utf-8"),
    )
    assert not seka.check(log).rows
    for *nets, last in (record["net"] for record in read_log(log)):
        assert f"nets are {', '.join(map(str, nets))} and {last}." in page


def faults(folder, game, records):
    problems(folder, game, records)
    return [
        (row["line"], row["kind"], row["problem"]) for row in game.check(folder / "log.jsonl").rows
    ]


def test_a_wrong_rake_is_named_as_the_rake_and_counted(tmp_path):
    good = seka_records((seka.Rules(rake_percent=7), 4, [60, 500]), 80)
    found = faults(
        tmp_path, seka, [{**each, "rules": "rake_percent=5", "rake": None} for each in good]
    )
    assert len(found) > 50 and all(
        kind == "rake" and "5% of" in problem for _, kind, problem in found
    )
    assert seka.check(tmp_path / "log.jsonl").meta["kinds"] == {"rake": len(found)}
    folded = SEKA | {
        "moves": [SEKA["moves"][0], {"move": "fold"}],
        "net": [7, -10],
        "rules": "rake_percent=10",
    }
    assert faults(tmp_path, seka, [folded])[0][2] == (
        "the rake should be 2, and the nets leave 3: 10% of the pot of 30 less the uncalled 10, rounded down"
    )


def test_a_cancelled_open_a_missing_decline_and_the_final_cards_are_named(tmp_path):
    cancelled = SEKA | {"moves": [*SEKA["moves"][:3], {"move": "raise", "paid": 50}]}
    calls = [{"move": move} for move in ("bet", "call", "fold", "open", "call")]
    replay = {
        "dealt": ["As Ks Qs", "7h 8d 9c", None],
        "moves": [{"seat": 1, "move": "bet"}, {"move": "fold"}],
    }
    tied = {
        "dealt": ["Ah Kh 7d", "As Ks 7c", "9c 8c 7h"],
        "moves": calls,
        "replays": [replay],
        "rules": "ties=replay",
    }
    (_, kind, open_), (_, other, decline) = faults(tmp_path, seka, [cancelled, tied])
    assert (kind, other) == ("unfinished", "replay") and open_.startswith(
        "seat 2's raise cancelled seat 1's open"
    )
    assert "seats 1 and 2 tied, and seat 3's join or decline is missing" in decline
    flips = [{"move": "flip", "slot": slot} for slot in (1, 1, 2, 2, 3, 3, 4)]
    hand = {
        "dealt": ["2345", "77K9"],
        "top": "A",
        "moves": [*flips, {"move": "take", "slot": 4}],
        "scores": [14, 9],
    }
    assert faults(tmp_path, golf, [hand]) == [
        (1, "score", "scores: seat 2's should be 1, not 9, for its final cards are 7 7 K A")
    ]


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
    assert not faults(
        tmp_path, seka, log[:3] + log[4:]
    )  # a hand is missing, so there is nothing to follow


def test_totals_are_followed_to_the_end_of_a_match(tmp_path):
    golf.simulate("flip", matches=1, seed=1, log=tmp_path / "ours.jsonl")
    first, second, *rest = log = read_log(tmp_path / "ours.jsonl")
    totals = [first["scores"][first["players"].index(player)] for player in second["players"]]
    assert not faults(tmp_path, golf, [first, second | {"totals": totals}, *rest])
    assert faults(tmp_path, golf, [first, second | {"totals": [totals[0] + 1, totals[1]]}])[0][
        :2
    ] == (2, "totals")
    assert "already ended" in faults(tmp_path, golf, [*log, first | {"hand": len(log) + 1}])[0][2]


def hidden(record, random, share):
    """A Seka record with about that share of its hands written as xx, wholly or in part."""

    def deal(each):
        ways = (lambda cards: "xx xx xx", lambda cards: [*cards[:2], "??"])
        dealt = [
            random.choice(ways)(cards) if cards and random.random() < share else cards
            for cards in each["dealt"]
        ]
        return each | {"dealt": dealt}

    return deal(record) | {"replays": list(map(deal, record.get("replays", [])))}


SHORT_STACKS = (
    seka.Rules.load("russian", lowest="9", trips_points={}, rake_percent=2),
    8,
    [15, 25, 40, 60, 90, 400],
)


@pytest.mark.parametrize("table", [*TABLES, SHORT_STACKS], ids=lambda table: table[0].describe())
def test_a_good_seka_hand_passes_whichever_cards_are_unseen(tmp_path, table):
    good = seka_records(table, 150)
    records = [
        hidden(record, Random(number), share)
        for share in (0.5, 1)
        for number, record in enumerate(good)
    ]
    assert not any(problems(tmp_path, seka, records))
    assert all(
        problems(
            tmp_path, seka, [changed(each, ("net", 0), lambda n: n + 1) for each in records[::5]]
        )
    )
    for record, whole in zip(records[::5], good[::5]):
        states = referee(record, table[0])
        assert [each.history for each in states] == [
            each.history for each in referee(whole, table[0])
        ]
        assert list(states[-1].result) == whole["net"]


def test_unseen_seka_cards_must_still_fit_the_shows_and_the_nets(tmp_path):
    def hand(cards, *losers):
        moves = [{"move": move} for move in ("bet", "call", "call", "call")]
        moves += [{"move": "show", "loser": loser} for loser in losers]
        return {"dealt": cards, "moves": [*moves, {"move": "fold"}], "rules": "showdown=pairwise"}

    strong, weak, unseen = "Ah Kh Qh", "7d 8c 9s", "xx xx xx"
    records = [
        hand([unseen, weak, unseen, strong], 4, 2),
        hand([unseen, weak, unseen, strong], 4, 1),  # seat 1 has beaten 31, and cannot lose to 9
        hand([unseen, weak, unseen, strong], None),
        hand([unseen, weak, unseen, strong], 3),
        SEKA | {"dealt": ["Ah Ad Ac", unseen], "net": [-45, 45]},
        SEKA | {"dealt": [strong, unseen], "net": [-45, 45]},
        SEKA | {"dealt": [strong, unseen], "net": [8, -8]},
        SEKA | {"dealt": [strong, unseen], "net": None},
        SEKA | {"dealt": [strong, "Ah xx xx"]},
    ]
    found = [fault[:2] for fault in faults(tmp_path, seka, records)]
    assert found == [(2, "show"), (3, "show"), (4, "show"), (5, "net"), (9, "cards")]


@pytest.mark.parametrize("players", [2, 7])
def test_a_good_golf_hand_passes_whichever_cards_are_unseen(tmp_path, players):
    random = Random(1)
    good = [
        played(golf.State.deal(1, hand, players=players), random).record for hand in range(1, 40)
    ]
    drawing = golf.State.deal(1, players=players)
    while not drawing.is_over:  # at a table of seven, it gets through the stock
        drawing = drawing.after("draw")
        drawing = drawing.after(random.choice(drawing.legal))
    records = []
    for record in [*good, *[drawing.record] * 30]:
        for path in list(places(record)):
            if (path[0] == "dealt" and len(path) == 3) or path[-1] in ("top", "drawn"):
                record = changed(record, path, lambda _: "xx") if random.random() < 0.2 else record
        records.append(record)
    assert not any(problems(tmp_path, golf, records))
    wrong = problems(
        tmp_path, golf, [changed(each, ("scores", 0), lambda n: n + 1) for each in records]
    )
    assert [bool(each) for each in wrong] == [
        "?" not in golf_referee(each, golf.Rules())[-1].cards[0] for each in records
    ]
